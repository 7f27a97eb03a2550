#include <fmt/format.h>

#include "advise/actions/step.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;

std::optional<jobfiles::Variable> find_setenv(const JobFile& file, std::string_view name) {
    std::optional<jobfiles::Variable> last;
    for (const std::string_view line : split(file.text, '\n')) {
        const std::vector<std::string_view> words = split_words(line);
        if (words.size() >= 3 && words[0] == "setenv" && words[1] == name) {
            const auto begin = static_cast<std::size_t>(words[2].data() - file.text.data());
            const bool is_quoted = words[2].size() >= 2 && contains("'\"", words[2].substr(0, 1));
            const std::string_view value = is_quoted ? words[2].substr(1, words[2].size() - 2) : words[2];
            last = {std::string(name),      std::string(value), true, jobfiles::line_at(file.text, begin), begin,
                    begin + words[2].size()};
        }
    }
    return last;
}

} // namespace

std::optional<FoundVariable> find_in_environment(const JobSetup& setup, std::string_view name) {
    if (setup.launch) {
        const auto own = jobfiles::find_variable(*setup.launch->script, name, &setup.launch->command());
        if (own && own->exported) {
            return FoundVariable{setup.launch->script, *own};
        }
    }
    for (const JobFile& file : setup.folder.files) {
        if (setup.launch &&
            (&file == setup.launch->script || !contains(setup.launch->script->text, base_name(file.path)))) {
            continue;
        }
        const auto other = file.syntax == jobfiles::Syntax::shell ? jobfiles::find_variable(file, name, nullptr)
                                                                  : find_setenv(file, name);
        if (other && other->exported) {
            return FoundVariable{&file, *other};
        }
    }
    return std::nullopt;
}

Step plan_variable(const Task& task) {
    const Action& action = task.action;
    const std::optional<Launch>& launch = task.setup().launch;
    const auto found = find_in_environment(task.setup(), action.key);
    const bool in_script = launch && (!found || found->file == launch->script);
    std::optional<std::string> present;
    if (found) {
        present = in_script ? jobfiles::expand_word(*launch->script, launch->command(), found->variable.value)
                            : found->variable.value;
    }
    if (const std::string start = fmt::format("${{{}:-", action.key);
        present && present->starts_with(start) && present->ends_with('}')) {
        present = present->substr(start.size(), present->size() - start.size() - 1);
    }
    const std::string word = jobfiles::shell_quote(task.value());
    Step step =
        task.judge(present, action.remove ? "unset " + action.key : fmt::format("export {}={}", action.key, word));
    if (found) {
        step.file = found->file->path;
        step.line = found->variable.line;
    }
    if (in_script && action.whole_script && !found) {
        add_edit(step, *launch->script, "",
                 jobfiles::set_variable_for_all(*launch->script, action.key, task.value(), launch->command()));
    } else if (in_script && action.whole_script) {
        // One assignment must serve all the commands.
        const std::string& text = launch->script->text;
        if (text.find(action.key) == text.rfind(action.key) && found->variable.end < launch->command().begin) {
            add_edit(step, *launch->script, found->variable.value,
                     {{{found->variable.begin, found->variable.end, word}}});
        }
    } else if (in_script) {
        add_edit(step, *launch->script, present.value_or(""),
                 action.remove ? jobfiles::unset_variable(*launch->script, action.key, launch->command())
                               : jobfiles::set_variable(*launch->script, action.key, task.value(), launch->command()));
    } else if (found && !action.remove) {
        add_edit(step, *found->file, found->variable.value, {{{found->variable.begin, found->variable.end, word}}});
    }
    return step;
}

} // namespace iosage::advise
