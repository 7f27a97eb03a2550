#include "support/jobfiles/variables.h"

#include "support/jobfiles/bindings.h"
#include "support/jobfiles/script.h"
#include "support/jobfiles/values.h"

namespace iosage::jobfiles {
namespace {

using Edits = std::vector<TextEdit>;
using Origin = Binding::Origin;

/// One variable as one command sees it.
struct View {
    View(const JobFile& file, std::string_view name, const ScriptCommand* at)
        : script(file.syntax == Syntax::shell ? scan_script(file) : Script()),
          index(at == nullptr ? script.steps.size() : script.index_of(*at)) {
        if (index < script.steps.size()) {
            launch = launch_effect(file.text, script, index, name);
        }
        const Bindings bindings = file.syntax == Syntax::shell ? shell_bindings(file.text, script, index) : Bindings();
        if (launch.binding) {
            binding = *launch.binding;
            binding.literal = literal_of(file.text, binding, bindings);
        } else if (const auto found = bindings.find(name); found != bindings.end()) {
            binding = found->second;
            binding.exported = binding.exported && !launch.hides_variable;
        }
    }

    [[nodiscard]] bool passes(std::string_view value) const {
        return binding.literal == value && binding.exported && binding.is_export_certain;
    }
    [[nodiscard]] bool has_launch() const {
        return index < script.steps.size() && !script.steps[index].command.words.empty();
    }
    [[nodiscard]] bool is_in_list() const {
        return binding.origin == Origin::list || binding.origin == Origin::directive;
    }
    [[nodiscard]] bool passes_any() const {
        const bool has_value = binding.origin != Origin::none || binding.has_unknown_value;
        return (has_value && binding.exported) || (binding.is_exported_later && !launch.hides_variable);
    }

    Script script;
    std::size_t index;
    LaunchEffect launch;
    Binding binding;
};

bool is_variable_name(std::string_view name) {
    return !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_name_character);
}

std::string in_double_quotes(std::string_view value) {
    std::string escaped;
    for (const char c : value) {
        escaped.append(is_one_of(c, "$`\"\\") ? "\\" : "").push_back(c);
    }
    return escaped;
}

TextEdit change_value(std::string_view text, const Binding& binding, std::string_view value) {
    const std::string_view old = slice(text, binding.value_begin, binding.value_end);
    std::string written = shell_quote(value);
    if (binding.open_quote == '"') {
        written = in_double_quotes(value);
    } else if (binding.open_quote == '\'') {
        written = std::string(without_quotes(written));
    } else if (old.starts_with('"') && in_double_quotes(value) == value) {
        written = '"' + std::string(value) + '"';
    } else if (old.starts_with('\'') && !is_quoted(written)) {
        written = "'" + written + "'";
    }
    return {binding.value_begin, binding.value_end, written};
}

/// An option's list names all that the program gets, so the variable has to join it.
TextEdit join_export_list(std::string_view text, const Word& list, std::string_view item) {
    constexpr std::string_view none = "none";
    const std::size_t at = lower_case(slice(text, list.begin, list.end)).rfind(none);
    if (const auto items = list_items(list);
        items.size() == 1 && lower_case(items[0]) == none && at != std::string::npos) {
        return {list.begin + at, list.begin + at + none.size(), std::string(item)};
    }
    return {list.end, list.end, "," + std::string(item)};
}

/// Schedulers split their lists at commas and read quotes in their own ways, whatever the shell did before.
bool fits_in_list(std::string_view value) {
    return shell_quote(value) == value && !contains(value, ",");
}

Edits change_in_place(const JobFile& file, const View& view, std::string_view name, std::string_view value,
                      const ScriptCommand& launch) {
    const Binding& binding = view.binding;
    Edits edits;
    if (!binding.exported || !binding.is_export_certain) {
        const ScriptCommand& holder = view.script.steps[binding.step].command;
        edits.push_back(holder.words.empty() && holder.assignments.size() == 1
                            ? TextEdit{binding.word.begin, binding.word.begin, "export "}
                            : insert_line_before(file, launch, "export " + std::string(name)));
    }
    if (binding.literal != value) {
        edits.push_back(change_value(file.text, binding, value));
    }
    return edits;
}

/// The script after some edits, which may add or remove commands before the launch.
struct Edited {
    JobFile file;
    ScriptCommand launch;
};

std::optional<Edited> edited(const JobFile& file, const Edits& edits, const View& view) {
    JobFile result{file.path, apply_edits(file.text, edits), file.syntax};
    const Script script = scan_script(result);
    const std::size_t old_begin = view.script.steps[view.index].command.words[0].begin;
    std::size_t begin = old_begin;
    for (const TextEdit& edit : edits) {
        begin += edit.end <= old_begin ? edit.replacement.size() - (edit.end - edit.begin) : 0;
    }
    const auto launch = std::ranges::find_if(script.steps, [&](const Step& step) {
        return !step.command.words.empty() && step.command.words[0].begin == begin;
    });
    if ((script.fault && !view.script.fault) || launch == script.steps.end()) {
        return std::nullopt;
    }
    return Edited{std::move(result), launch->command};
}

/// The edits that may give the launch the value, the least intrusive first.
std::vector<Edits> ways_to_set(const JobFile& file, const View& view, std::string_view name, std::string_view value) {
    const ScriptCommand& launch = view.script.steps[view.index].command;
    const std::string assignment = std::string(name) + "=" + shell_quote(value);
    const TextEdit line = insert_line_before(file, launch, "export " + assignment);
    if (const std::optional<Word>& list = view.launch.export_list) {
        return {fits_in_list(value) ? Edits{join_export_list(file.text, *list, assignment)}
                                    : Edits{line, join_export_list(file.text, *list, name)}};
    }
    if (view.is_in_list() && !fits_in_list(value)) {
        // A name without a value passes the shell's on.
        return {{line}, {line, {view.binding.value_begin - 1, view.binding.value_end, ""}}};
    }
    if (view.binding.is_certain) {
        return {change_in_place(file, view, name, value, launch), {line}};
    }
    return {{line}};
}

bool is_used_in(std::string_view text, std::string_view name) {
    for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
        const std::string_view before = text.substr(0, at);
        const bool is_whole = at + name.size() == text.size() || !is_name_character(text[at + name.size()]);
        if (is_whole && (before.ends_with('$') || before.ends_with("${"))) {
            return true;
        }
    }
    return false;
}

/// A variable that the script still reads must keep its value, and only bash can then stop exporting it.
std::optional<TextEdit> withholding(const JobFile& file, const ScriptCommand& launch, std::string_view name) {
    const std::string_view text = std::string_view(file.text).substr(content_start(file.text));
    if (!is_used_in(text, name)) {
        return insert_line_before(file, launch, "unset " + std::string(name));
    }
    if (text.starts_with("#!") && !contains(text.substr(0, line_end(text, 0)), "bash")) {
        return std::nullopt;
    }
    return insert_line_before(file, launch, "export -n " + std::string(name));
}

TextEdit remove_option(const JobFile& file, const ScriptCommand& launch, const Binding& binding) {
    const auto word = std::ranges::find(launch.words, binding.word.begin, &Word::begin);
    const auto index = static_cast<std::size_t>(word - launch.words.begin());
    return remove_words(file, launch, index - binding.option_words, binding.option_words + 1);
}

/// A list that held nothing else keeps the name, and with it its effect on all other variables.
TextEdit remove_list_item(std::string_view text, const Binding& binding, std::string_view name) {
    const std::size_t begin = binding.value_begin - name.size() - 1;
    if (text[begin - 1] == ',') {
        return {begin - 1, binding.value_end, ""};
    }
    if (text.substr(binding.value_end).starts_with(',')) {
        return {begin, binding.value_end + 1, ""};
    }
    return {binding.value_begin - 1, binding.value_end, ""};
}

/// The edit that deletes the assignment in force, if nothing else depends on it.
std::optional<TextEdit> removal(const JobFile& file, const View& view, std::string_view name) {
    const Binding& binding = view.binding;
    const ScriptCommand& launch = view.script.steps[view.index].command;
    if (binding.origin == Origin::option) {
        return remove_option(file, launch, binding);
    }
    if (binding.origin == Origin::prefix) {
        const std::size_t following = file.text.find_first_not_of(" \t\\\r\n", binding.word.end);
        return TextEdit{binding.word.begin, std::min(following, launch.end), ""};
    }
    if (!binding.is_certain) {
        return std::nullopt;
    }
    if (binding.origin != Origin::shell) {
        return remove_list_item(file.text, binding, name);
    }
    const ScriptCommand& holder = view.script.steps[binding.step].command;
    if (is_used_in(file.text, name) || holder.words.size() != 2) {
        return std::nullopt;
    }
    return remove_words(file, holder, 0, 2);
}

} // namespace

std::optional<Variable> find_variable(const JobFile& file, std::string_view name, const ScriptCommand* at) {
    const Binding binding = is_variable_name(name) ? View(file, name, at).binding : Binding();
    if (binding.origin == Origin::none) {
        return std::nullopt;
    }
    return Variable{std::string(name),   binding.value,    binding.exported, line_at(file.text, binding.value_begin),
                    binding.value_begin, binding.value_end};
}

std::optional<Edits> set_variable(const JobFile& file, std::string_view name, std::string_view value,
                                  const ScriptCommand& launch) {
    const View view(file, name, &launch);
    if (!is_variable_name(name) || !view.has_launch() || value.find('\0') != std::string::npos) {
        return std::nullopt;
    }
    if (view.passes(value)) {
        return Edits();
    }
    for (const Edits& edits : ways_to_set(file, view, name, value)) {
        const std::optional<Edited> result = edited(file, edits, view);
        if (result && View(result->file, name, &result->launch).passes(value)) {
            return edits;
        }
    }
    return std::nullopt;
}

std::optional<Edits> set_variable_for_all(const JobFile& file, std::string_view name, std::string_view value,
                                          const ScriptCommand& launch) {
    const View view(file, name, &launch);
    if (!is_variable_name(name) || !view.has_launch() || contains(file.text, std::string(name) + "=")) {
        return std::nullopt;
    }
    // What sets up the environment may also clear it, so the export comes after that.
    const auto starts_program = [](const Step& step) {
        const std::vector<Word>& words = step.command.words;
        return !words.empty() && !is_among(words[0].text, "module ml spack source . cd exit set export ulimit");
    };
    const auto first = std::ranges::find_if(view.script.steps, starts_program);
    const std::size_t limit = first == view.script.steps.end() ? launch.begin : first->command.begin;
    const auto gap = std::find_if(view.script.gaps.rbegin(), view.script.gaps.rend(),
                                  [&](const Gap& one) { return one.block == 0 && one.offset <= limit; });
    if (gap == view.script.gaps.rend()) {
        return std::nullopt;
    }
    const Edits edits{insert_lines(file.text, gap->offset, "export " + std::string(name) + "=" + shell_quote(value))};
    const std::optional<Edited> result = edited(file, edits, view);
    return result && View(result->file, name, &result->launch).passes(value) ? std::optional(edits) : std::nullopt;
}

std::optional<std::string> certain_value(const JobFile& file, std::string_view name, const ScriptCommand& launch) {
    const Binding binding = is_variable_name(name) ? View(file, name, &launch).binding : Binding();
    return binding.exported && binding.is_export_certain ? binding.literal : std::nullopt;
}

std::optional<Edits> unset_variable(const JobFile& file, std::string_view name, const ScriptCommand& launch) {
    const View view(file, name, &launch);
    if (!is_variable_name(name) || !view.has_launch()) {
        return std::nullopt;
    }
    if (!view.passes_any()) {
        return Edits();
    }
    const std::optional<TextEdit> deletion = removal(file, view, name);
    const std::optional<TextEdit> line = withholding(file, launch, name);
    std::vector<Edits> ways;
    if (deletion) {
        ways.push_back({*deletion});
    }
    if (line) {
        ways.push_back({*line});
    }
    if (deletion && line) {
        // Removing one assignment may uncover an earlier one.
        ways.push_back({*line, *deletion});
    }
    for (const Edits& edits : ways) {
        const bool collides = edits.size() == 2 && overlap(edits[0], edits[1]);
        const std::optional<Edited> result = collides ? std::nullopt : edited(file, edits, view);
        if (result && !View(result->file, name, &result->launch).passes_any()) {
            return edits;
        }
    }
    return std::nullopt;
}

} // namespace iosage::jobfiles
