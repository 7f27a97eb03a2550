#include "advise/source/rewrite.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "advise/facts.h"
#include "advise/source/checks.h"
#include "base/rule_text.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

std::vector<CheckCall> read_checks(const Node& table, std::string_view key) {
    std::vector<CheckCall> calls;
    for (const std::string& text : table.texts_or_none(key)) {
        const std::vector<std::string_view> words = split_words(text);
        if (words.empty() || find_check(words[0]) == nullptr) {
            throw table.at(key).error(fmt::format("\"{}\" is not a check", text), "use one of " + check_names());
        }
        if (const std::size_t least = find_check(words[0])->least_words;
            words.size() <= least ||
            (least > 0 && !is_among(words[0], "data_set entry") && !words[1].starts_with('$'))) {
            throw table.at(key).error(fmt::format("\"{}\" lacks the part to check", text),
                                      "write, say, \"path $PATH\"");
        }
        calls.emplace_back(words.begin(), words.end());
    }
    return calls;
}

} // namespace

Rewrite read_rewrite(const Node& table, const Node* functions) {
    table.allow_keys({"language",      "find",       "except",      "from",         "at",       "when",
                      "require",       "sure_if",    "unsure",      "replace",      "before",   "define",
                      "before_loop",   "after_loop", "add_to_open", "before_close", "argument", "position",
                      "replace_close", "value",      "enough",      "call",         "after",    "add_arguments"});
    const auto language = syntax::language_named(table.text_or("language", "python"));
    if (!language) {
        throw table.at("language").error("IOSage cannot edit this language", "use python, c, fortran or r");
    }
    constexpr auto reaches = std::to_array<std::string_view>({"line", "origin", "same_file", "anywhere"});
    const auto* const reach = std::ranges::find(reaches, table.text_or("at", "line"));
    if (reach == reaches.end()) {
        throw table.at("at").error("this is not a place", "use line, origin, same_file or anywhere");
    }
    const Node* position = table.find("position");
    Rewrite rewrite{.language = *language,
                    .find = table.at("find").texts(),
                    .except = table.texts_or_none("except"),
                    .from = table.texts_or_none("from"),
                    .reach = static_cast<Reach>(reach - reaches.begin()),
                    .when = read_conditions(table, "when", fact_variables()),
                    .require = read_checks(table, "require"),
                    .sure_if = read_checks(table, "sure_if"),
                    .unsure = table.text_or("unsure", ""),
                    .argument = table.text_or("argument", ""),
                    .position = position == nullptr ? 0 : static_cast<std::size_t>(position->integer(1, INT32_MAX)),
                    .value = table.text_or("value", ""),
                    .enough = table.texts_or_none("enough")};
    for (const Node& value : table.members()) {
        const bool is_code = is_among(value.key(), "replace call add_arguments before after before_loop after_loop "
                                                   "add_to_open before_close replace_close");
        if (is_code) {
            rewrite.code[value.key()] = trim(value.text());
        }
        if (is_code || is_among(value.key(), "value enough")) {
            check_template(value, Braces::shared_with_scripts, fact_variables());
        }
    }
    if (const Node* name = table.find("define")) {
        const Node* function = functions == nullptr ? nullptr : functions->find(name->text());
        if (function == nullptr || !contains(function->text(), "def ")) {
            throw name->error("this is not a Python function of the file", "add it to the table [functions]");
        }
        rewrite.code["define"] = trim(function->text());
    }
    if (rewrite.code.empty() && rewrite.value.empty()) {
        throw table.error("this edit changes nothing", "add replace, before, or argument and value");
    }
    return rewrite;
}

} // namespace iosage::advise
