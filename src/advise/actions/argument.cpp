#include <fmt/format.h>

#include <algorithm>

#include "advise/actions/step.h"
#include "jobfiles/python_calls.h"

namespace iosage {
namespace {

Step plan_call(const Task& task, const jobfiles::JobFile& file, const jobfiles::PythonCall& call,
               const std::string& typed) {
    const auto find = [&](std::string_view keyword) {
        return std::find_if(call.arguments.begin(), call.arguments.end(),
                            [&](const jobfiles::PythonArgument& argument) { return argument.keyword == keyword; });
    };
    const auto argument = find(task.action.key);
    const bool is_given = argument != call.arguments.end();
    const std::string present = is_given ? file.text.substr(argument->begin, argument->end - argument->begin) : "";
    Step step = task.judge(is_given ? std::optional(present) : std::nullopt, typed);
    step.file = file.path;
    step.line = is_given ? jobfiles::line_at(file.text, argument->begin) : call.line;
    const bool is_literal = parse_size(present) || present == "None" || present == "True" || present == "False";
    if (is_given && is_literal) {
        add_edit(step, file, present, {{{argument->begin, argument->end, task.value()}}});
    } else if (is_given || find("**") != call.arguments.end()) {
        // The value is worked out at run time, and may well be the right one.
        step.state = Step::State::absent;
    } else if (!call.arguments.empty()) {
        const std::size_t end = call.arguments.back().end;
        add_edit(step, file, "", {{{end, end, fmt::format(", {}={}", task.action.key, task.value())}}});
    }
    return step;
}

} // namespace

Step plan_argument(const Task& task) {
    const std::string typed =
        fmt::format("{}(..., {}={})", task.action.of.empty() ? "" : task.action.of[0], task.action.key, task.value());
    std::optional<Step> result;
    for (const jobfiles::JobFile& file : task.setup().folder.files) {
        for (const std::string& name : file.path.ends_with(".py") ? task.action.of : std::vector<std::string>()) {
            for (const jobfiles::PythonCall& call : jobfiles::find_python_calls(file.text, name)) {
                Step step = plan_call(task, file, call, typed);
                if (!result || (result->state != Step::State::needed && step.state == Step::State::needed)) {
                    result = std::move(step);
                } else {
                    result->edits.insert(result->edits.end(), step.edits.begin(), step.edits.end());
                }
            }
        }
    }
    return result ? *result : task.judge(std::nullopt, typed);
}

} // namespace iosage
