#include "advise/remedy_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "advise/facts.h"
#include "base/rule_text.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

constexpr std::int64_t format_version = 1;

/// Those that may have an `option` or `lines` beside them come before it.
constexpr std::array<std::pair<std::string_view, ActionKind>, 12> action_keys{{
    {"setting", ActionKind::setting},
    {"fio", ActionKind::fio},
    {"variable", ActionKind::variable},
    {"option", ActionKind::option},
    {"hint", ActionKind::hint},
    {"script", ActionKind::script},
    {"lines", ActionKind::lines},
    {"stripes", ActionKind::stripes},
    {"broadcast", ActionKind::broadcast},
    {"lammps_split", ActionKind::lammps_split},
    {"lammps_dump", ActionKind::lammps_dump},
    {"argument", ActionKind::argument},
}};

void check_templates(const Node& table, std::initializer_list<std::string_view> keys) {
    for (const Node& value : table.members()) {
        if (std::ranges::count(keys, value.key()) > 0) {
            check_template(value, Braces::shared_with_scripts, fact_variables());
        }
    }
}

void read_paths(const Node& table, Action& action) {
    for (const Node& path : table.members()) {
        const auto syntax = jobfiles::syntax_named(path.key());
        if (!syntax || path.texts().empty()) {
            throw path.error("this is not a syntax with a key", R"(write, say, setting.namelist = ["group", "key"])");
        }
        action.paths[*syntax] = path.texts();
        action.key = action.key.empty() ? path.texts().back() : action.key;
    }
}

std::vector<Indicator> read_indicators(const Node& table, std::string_view key);

Action read_action(const Node& table) {
    table.allow_keys({"setting",    "variable",     "option",      "hint",         "lines",   "stripes",
                      "broadcast",  "lammps_split", "lammps_dump", "argument",     "key",     "of",
                      "carrier",    "position",     "value",       "enough",       "default", "remove",
                      "if_present", "by_hand",      "fio",         "whole_script", "unless",  "script"});
    check_templates(table, {"lines", "value", "enough"});
    const auto* const kind =
        std::ranges::find_if(action_keys, [&](const auto& entry) { return table.find(entry.first) != nullptr; });
    if (kind == action_keys.end()) {
        throw table.error("this change names nothing to set", "add setting, variable, option, hint or lines");
    }
    Action action;
    action.kind = kind->second;
    const Node& subject = table.at(kind->first);
    if (action.kind == ActionKind::setting) {
        read_paths(subject, action);
    } else if (const std::vector<std::string> names = subject.texts(); !names.empty()) {
        action.key = names[0];
    }
    if (action.key.empty()) {
        throw subject.error("this is empty", "name what is to be set");
    }
    action.key = table.text_or("key", action.key);
    const std::vector<std::string> fio_options{"bs", "rw", "fsync", "end_fsync"};
    if (action.kind == ActionKind::fio && std::ranges::count(fio_options, action.key) == 0) {
        throw subject.error("IOSage cannot change this option of fio", "use one of " + join(fio_options, ", "));
    }
    if (action.kind == ActionKind::script && !is_among(action.key, "pipes uncompressed one_process")) {
        throw subject.error("IOSage cannot make this change to a script", "use pipes, uncompressed or one_process");
    }
    action.options = table.texts_or_none("option");
    action.of = table.texts_or_none("of");
    action.lines = table.texts_or_none("lines");
    action.carrier = table.text_or("carrier", "");
    if (const Node* position = table.find("position")) {
        action.position = static_cast<std::size_t>(position->integer(1, INT32_MAX));
    }
    action.value = table.text_or("value", "");
    action.enough = table.texts_or_none("enough");
    if (const Node* usual = table.find("default")) {
        action.default_value = usual->text();
    }
    action.remove = table.flag_or("remove", false);
    action.if_present = table.flag_or("if_present", false);
    action.by_hand = table.flag_or("by_hand", false);
    action.whole_script = table.flag_or("whole_script", false);
    action.unless = read_indicators(table, "unless");
    return action;
}

std::vector<Action> read_actions(const Node& table, std::string_view key) {
    std::vector<Action> actions;
    for (const Node& item : table.items_or_none(key)) {
        actions.push_back(read_action(item));
    }
    return actions;
}

RuleScope read_scope(const Node& table) {
    return {table.at("findings").texts(), table.texts_or_none("programs"), table.texts_or_none("files"),
            table.texts_or_none("except_files"), read_conditions(table, "when", fact_variables())};
}

std::vector<std::string> lower_case_patterns(const Node& table, std::string_view key, std::string_view around = "") {
    std::vector<std::string> patterns = table.texts_or_none(key);
    for (std::string& pattern : patterns) {
        pattern = fmt::format("{0}{1}{0}", around, lower_case(pattern));
    }
    return patterns;
}

std::vector<Indicator> read_indicators(const Node& table, std::string_view key) {
    std::vector<Indicator> indicators;
    for (const Node& item : table.items_or_none(key)) {
        item.allow_keys({"when", "has", "text", "in", "words", "reads", "with", "without", "hazard"});
        check_templates(item, {"hazard"});
        const Node* action = item.find("has");
        Indicator indicator{.when = read_conditions(item, "when", fact_variables()),
                            .has = action == nullptr ? std::nullopt : std::optional(read_action(*action)),
                            .text = lower_case_patterns(item, "text", "*"),
                            .in = lower_case_patterns(item, "in"),
                            .words = lower_case_patterns(item, "words"),
                            .reads = item.texts_or_none("reads"),
                            .with = read_indicators(item, "with"),
                            .without = read_indicators(item, "without"),
                            .hazard = item.text_or("hazard", "")};
        if (indicator.when.empty() && !indicator.has && indicator.text.empty() && indicator.words.empty() &&
            indicator.reads.empty() && indicator.with.empty() && indicator.without.empty()) {
            throw item.error("this clue looks for nothing", "add when, has, text, words or reads");
        }
        if (indicator.hazard.empty() == (key == "hazard_if")) {
            throw item.error("each clue of hazard_if has a hazard, and no other does", "add or remove hazard");
        }
        indicators.push_back(std::move(indicator));
    }
    return indicators;
}

std::string read_searched_fact(const Node& table) {
    table.allow_keys({"fact", "factors"});
    const Variables numbers = fact_variables().subspan(text_facts.size());
    if (std::ranges::count(numbers, table.at("fact").text(), &Expression::Variable::name) == 0) {
        throw table.at("fact").error("this is not a fact with a number", "use one of " + list_names(numbers));
    }
    return table.at("fact").text();
}

std::vector<double> read_factors(const Node& list) {
    std::vector<double> factors;
    for (const Node& item : list.items()) {
        if (factors.push_back(item.number()); factors.back() <= 0 || factors.back() > 1000) {
            throw item.error("this is not a factor", "use a number above 0, up to 1000");
        }
    }
    return factors;
}

Signs read_signs(const Node& table) {
    table.allow_keys({"programs", "arguments", "files", "modules", "job_files", "text"});
    Signs signs{table.texts_or_none("programs"),  table.texts_or_none("arguments"), table.texts_or_none("files"), {},
                table.texts_or_none("job_files"), table.texts_or_none("text")};
    for (const std::string& name : table.texts_or_none("modules")) {
        const auto module = module_named(name);
        if (!module) {
            throw table.at("modules").error(fmt::format("{} is not a Darshan module", name), "use a name such as H5F");
        }
        signs.modules.add(*module);
    }
    return signs;
}

Level read_level(const Node& value) {
    constexpr std::array<std::string_view, 5> names{"site", "application", "library", "system", "code"};
    const auto* const found = std::ranges::find(names, value.text());
    if (found == names.end()) {
        throw value.error("this is not a level", "use application, library, system or code");
    }
    return static_cast<Level>(found - names.begin());
}

Stack read_stack(const Node& root) {
    if (root.at("format_version").integer(1, INT32_MAX) > format_version) {
        throw root.at("format_version").error("these remedies are for a newer IOSage", "upgrade IOSage");
    }
    root.allow_keys({"format_version", "title", "level", "where", "recognise", "settings", "by_design", "remedy",
                     "unless", "options_with_values", "functions"});
    Stack stack;
    stack.title = root.at("title").text();
    stack.level = read_level(root.at("level"));
    stack.options_with_values = root.text_or("options_with_values", "");
    if (const Node* signs = root.find("recognise")) {
        stack.signs = read_signs(*signs);
    }
    if (const Node* settings = root.find("settings")) {
        settings->allow_keys({"names", "text"});
        stack.settings_names = settings->texts_or_none("names");
        stack.settings_text = settings->texts_or_none("text");
    }
    for (const Node& table : root.items_or_none("by_design")) {
        table.allow_keys({"findings", "programs", "files", "except_files", "when", "reason"});
        stack.by_design.push_back({read_scope(table), table.at("reason").text()});
    }
    const std::vector<Indicator> unless = read_indicators(root, "unless");
    for (const Node& table : root.items_or_none("remedy")) {
        Remedy& remedy =
            stack.remedies.emplace_back(read_remedy(table, root.text_or("where", ""), root.find("functions")));
        remedy.unless.insert(remedy.unless.end(), unless.begin(), unless.end());
    }
    return stack;
}

} // namespace

Remedy read_remedy(const Node& table, std::string_view stack_where, const Node* functions) {
    table.allow_keys({"id",         "findings",   "programs",     "files",     "except_files", "when",    "summary",
                      "class",      "effect",     "hazard",       "needs",     "not_when",     "confirm", "where",
                      "unverified", "only_eases", "change",       "only_with", "same_as",      "unless",  "hazard_if",
                      "safe_if",    "edit",       "same_results", "search"});
    check_templates(table, {"summary", "effect", "hazard", "needs", "not_when", "confirm", "unverified"});
    const auto change_class = class_lettered(table.at("class").text());
    if (!change_class) {
        throw table.at("class").error("this is not a class", "use A (same data), B (other layout) or C (less data)");
    }
    std::vector<Action> change = read_actions(table, "change");
    if (table.find("edit") != nullptr) {
        Action& edit = *change.emplace(change.begin());
        edit.kind = ActionKind::source;
        edit.key = table.at("id").text();
        for (const Node& item : table.items_or_none("edit")) {
            edit.rewrites.push_back(read_rewrite(item, functions));
        }
    }
    const Node* search = table.find("search");
    return {.id = table.at("id").text(),
            .scope = read_scope(table),
            .summary = table.at("summary").text(),
            .change_class = *change_class,
            .effect = table.text_or("effect", ""),
            .hazard = table.text_or("hazard", ""),
            .needs = table.text_or("needs", ""),
            .not_when = table.text_or("not_when", ""),
            .confirm = table.text_or("confirm", ""),
            .where = table.text_or("where", stack_where),
            .unverified = table.text_or("unverified", ""),
            .only_eases = table.flag_or("only_eases", false),
            .has_same_results = table.flag_or("same_results", change_class == ChangeClass::same_data),
            .searched = search == nullptr ? "" : read_searched_fact(*search),
            .factors = search == nullptr ? std::vector<double>() : read_factors(search->at("factors")),
            .change = std::move(change),
            .only_with = read_actions(table, "only_with"),
            .same_as = read_actions(table, "same_as"),
            .unless = read_indicators(table, "unless"),
            .hazard_if = read_indicators(table, "hazard_if"),
            .safe_if = read_indicators(table, "safe_if")};
}

std::vector<Stack> load_stacks(const KnowledgeFiles& knowledge, bool with_code_edits) {
    std::vector<Stack> stacks;
    std::set<std::string> ids;
    for (const std::string& name : knowledge.list("remedies")) {
        if (name == "code-edits" && !with_code_edits) {
            continue;
        }
        const KnowledgeFile file = knowledge.named_or_path("remedies", name);
        stacks.push_back(read_stack(parse_toml(file.content, file.source)));
        for (const Remedy& remedy : stacks.back().remedies) {
            if (!ids.insert(remedy.id).second) {
                throw Error(ErrorKind::invalid, file.source, fmt::format("a remedy {} exists already", remedy.id),
                            "give it another id");
            }
        }
    }
    std::ranges::stable_sort(stacks, {}, &Stack::level);
    return stacks;
}

} // namespace iosage::advise
