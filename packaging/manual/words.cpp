#include <algorithm>

#include "base/text.h"
#include "detect/card.h"
#include "manual.h"

namespace iosage::manual {
namespace {

std::string without_parentheses(std::string_view text) {
    std::string rest;
    int depth = 0;
    for (const char c : text) {
        depth += c == '(' ? 1 : 0;
        rest.append(depth == 0 ? 1 : 0, c);
        depth -= c == ')' ? 1 : 0;
    }
    return rest;
}

/// The parts between commas and "or".
std::vector<std::string> items_of(std::string_view clause) {
    std::vector<std::string> items;
    for (const std::string_view part : split(clause, ',')) {
        items.emplace_back();
        for (const std::string_view word : split_words(part)) {
            if (word == "or") {
                items.emplace_back();
            } else {
                items.back().append(items.back().empty() ? "" : " ").append(word);
            }
        }
    }
    std::erase(items, "");
    return items;
}

/// A word to type, unlike a description or the start of a sentence.
bool is_literal(const std::string& item) {
    return is_letter(item[0]) && !contains(item, " ") && (item.size() == 1 || item == lower_case(item));
}

std::vector<std::string> list_in(const std::string& help) {
    const std::string text = without_parentheses(help);
    for (const std::string_view clause : split(split(text, ';')[0], ':')) {
        if (std::vector<std::string> items = items_of(clause); items.size() > 1 && is_literal(items[0])) {
            return items;
        }
    }
    return {};
}

} // namespace

Values values_of(const OptionOutline& option) {
    Values values{.is_list = option.value_name.ends_with(",..."), .needs_folder = option.value_name == "FOLDER"};
    if (contains(option.value_name, "|")) {
        const std::vector<std::string_view> words = split(option.value_name, '|');
        return {.words = {words.begin(), words.end()}, .takes_files = false};
    }
    const std::vector<std::string> items = list_in(option.help);
    std::copy_if(items.begin(), items.end(), std::back_inserter(values.words), is_literal);
    if (contains(option.help, "pattern's name") || contains(option.help, "these patterns")) {
        const std::vector<std::string> patterns = detect::pattern_names(detect::load_cards(KnowledgeFiles()));
        values.words.insert(values.words.end(), patterns.begin(), patterns.end());
    }
    values.takes_files = values.words.empty() || (!items.empty() && items.back().ends_with(" file"));
    return values;
}

std::vector<Subcommand> subcommands_of(const ProgramOutline& program, const std::string& group) {
    const std::string prefix = group.empty() ? "" : group + ' ';
    std::vector<Subcommand> found;
    for (const CommandOutline& command : program.commands) {
        if (!command.name.starts_with(prefix)) {
            continue;
        }
        const std::vector<std::string_view> words = split_words(std::string_view(command.name).substr(prefix.size()));
        if (words.size() == 1) {
            found.push_back({std::string(words[0]), command.summary});
        } else if (found.empty() || found.back().word != words[0]) {
            found.push_back({std::string(words[0]), std::string(words[1]), true});
        } else {
            found.back().summary.append(", ").append(words[1]);
        }
    }
    return found;
}

std::vector<std::string> groups_of(const ProgramOutline& program) {
    std::vector<std::string> groups{""};
    for (const Subcommand& subcommand : subcommands_of(program, "")) {
        if (subcommand.is_group) {
            groups.push_back(subcommand.word);
        }
    }
    return groups;
}

std::string escaped(std::string_view text, std::string_view special) {
    std::string result;
    for (const char c : text) {
        result.append(special.find(c) == std::string_view::npos ? "" : "\\").push_back(c);
    }
    return result;
}

} // namespace iosage::manual
