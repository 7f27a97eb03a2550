#include "jobfiles/variables.h"

#include "jobfiles/launch_options.h"
#include "jobfiles/values.h"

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
            launch = launch_effect(file.text, script.steps[index].command, name);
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
    [[nodiscard]] bool passes_any() const { return binding.origin != Origin::none && binding.exported; }

    Script script;
    std::size_t index;
    LaunchEffect launch;
    Binding binding;
};

bool is_variable_name(std::string_view name) {
    return !name.empty() && !is_digit(name[0]) && std::all_of(name.begin(), name.end(), is_name_character);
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
TextEdit join_export_list(std::string_view text, const Word& list, const std::string& assignment) {
    constexpr std::string_view none = "NONE";
    if (slice(text, list.begin, list.end).ends_with(none) && !contains(list.text, ",")) {
        return {list.end - none.size(), list.end, assignment};
    }
    return {list.end, list.end, "," + assignment};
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
    const std::size_t from_end = view.script.steps.size() - view.index;
    if ((script.fault && !view.script.fault) || from_end > script.steps.size()) {
        return std::nullopt;
    }
    return Edited{std::move(result), script.steps[script.steps.size() - from_end].command};
}

TextEdit remove_option(const JobFile& file, const ScriptCommand& launch, const Binding& binding) {
    const auto word = std::find_if(launch.words.begin(), launch.words.end(),
                                   [&](const Word& other) { return other.begin == binding.word.begin; });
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
    const bool is_used = contains(file.text, "$" + std::string(name)) || contains(file.text, "${" + std::string(name));
    if (is_used || holder.words.size() != 2) {
        return std::nullopt;
    }
    return remove_range(file.text, holder.begin, holder.end);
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
    if (!is_variable_name(name) || view.index == view.script.steps.size() || value.find('\0') != std::string::npos) {
        return std::nullopt;
    }
    if (view.passes(value)) {
        return Edits();
    }
    const std::string assignment = std::string(name) + "=" + shell_quote(value);
    std::vector<Edits> ways;
    if (view.launch.export_list) {
        ways.push_back({join_export_list(file.text, *view.launch.export_list, assignment)});
    } else if (view.binding.is_certain) {
        ways.push_back(change_in_place(file, view, name, value, launch));
    }
    ways.push_back({insert_line_before(file, launch, "export " + assignment)});
    for (const Edits& edits : ways) {
        const std::optional<Edited> result = edited(file, edits, view);
        if (result && View(result->file, name, &result->launch).passes(value)) {
            return edits;
        }
    }
    return std::nullopt;
}

std::optional<Edits> unset_variable(const JobFile& file, std::string_view name, const ScriptCommand& launch) {
    const View view(file, name, &launch);
    if (!is_variable_name(name) || view.index == view.script.steps.size()) {
        return std::nullopt;
    }
    if (!view.passes_any()) {
        return Edits();
    }
    const TextEdit unset = insert_line_before(file, launch, "unset " + std::string(name));
    std::vector<Edits> ways{{unset}};
    if (const std::optional<TextEdit> edit = removal(file, view, name)) {
        // Removing one assignment may uncover an earlier one.
        ways = {{*edit}, {unset}, {unset, *edit}};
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

std::string expand_word(const JobFile& file, const ScriptCommand& command, std::string_view text) {
    if (file.syntax != Syntax::shell || !contains(text, "$")) {
        return std::string(text);
    }
    const Script script = scan_script(file);
    return substitute(shell_bindings(file.text, script, script.index_of(command)), text, true).value_or("");
}

} // namespace iosage::jobfiles
