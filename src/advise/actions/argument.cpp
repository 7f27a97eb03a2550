#include <fmt/format.h>

#include "advise/actions/step.h"
#include "base/text.h"
#include "base/units.h"
#include "support/jobfiles/python_calls.h"

namespace iosage::advise {
namespace {

/// "8 * 1024" as a number; any other text as it is.
std::string worked_out(std::string text) {
    std::string digits = text;
    std::erase(digits, '_');
    double product = 1;
    for (const std::string_view factor : split(digits, '*')) {
        const auto number = parse_integer(factor);
        if (!number) {
            return text;
        }
        product *= static_cast<double>(*number);
    }
    return fmt::format("{:.0f}", product);
}

Step plan_call(const Task& task, const jobfiles::JobFile& file, const jobfiles::PythonCall& call,
               const std::string& typed) {
    const auto text_of = [&](const jobfiles::PythonArgument& argument) {
        return file.text.substr(argument.begin, argument.end - argument.begin);
    };
    const jobfiles::PythonArgument* given = nullptr;
    // After *args or **options nothing is known, and a bare generator must stay the only argument.
    bool can_add = !call.arguments.empty();
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
        const jobfiles::PythonArgument& argument = call.arguments[index];
        if (argument.keyword == task.action.key ||
            (argument.keyword.empty() && can_add && index + 1 == task.action.position)) {
            given = &argument;
        }
        can_add = can_add && !text_of(argument).starts_with('*') && !contains(text_of(argument), " for ");
    }
    const std::string present = given == nullptr ? "" : worked_out(text_of(*given));
    Step step = task.judge(given == nullptr ? std::nullopt : std::optional(present), typed);
    step.file = file.path;
    step.line = given == nullptr ? call.line : jobfiles::line_at(file.text, given->begin);
    if (given != nullptr && (parse_scaled(present) || present == "None" || present == "True" || present == "False")) {
        add_edit(step, file, present, {{{given->begin, given->end, task.value()}}});
    } else if (given == nullptr && can_add) {
        const std::size_t end = call.arguments.back().end;
        add_edit(step, file, "", {{{end, end, fmt::format(", {}={}", task.action.key, task.value())}}});
    } else {
        step.cautions.push_back(
            fmt::format("The source does not show the present value of {}; check it first.", task.action.key));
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

} // namespace iosage::advise
