#include "advise/actions/step.h"

#include <algorithm>

#include "advise/edit.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::advise {
namespace {

Step plan_by_kind(const Task& task) {
    switch (task.action.kind) {
    case ActionKind::setting:
        return plan_setting(task);
    case ActionKind::variable:
        return plan_variable(task);
    case ActionKind::option:
        return plan_option(task);
    case ActionKind::hint:
        return plan_hint(task);
    case ActionKind::lines:
        return plan_lines(task);
    case ActionKind::stripes:
        return plan_stripes(task);
    case ActionKind::broadcast:
        return plan_broadcast(task);
    case ActionKind::lammps_split:
        return plan_lammps_split(task);
    case ActionKind::lammps_dump:
        return plan_lammps_dump(task);
    case ActionKind::fio:
        return plan_fio(task);
    case ActionKind::source:
        return plan_source(task);
    case ActionKind::script:
        return plan_script(task);
    case ActionKind::argument:
        break;
    }
    return plan_argument(task);
}

} // namespace

bool meets(std::string_view value, std::string_view demand) {
    const auto number = parse_scaled(value);
    if (jobfiles::same_value(value, demand) || (number && number == parse_scaled(demand))) {
        return true;
    }
    if (!number || demand.find_first_of(" <=>") == std::string_view::npos) {
        return false;
    }
    try {
        const bool is_range = parse_scaled(trim(demand).substr(0, trim(demand).find(' '))).has_value();
        const std::array<Expression::Variable, 1> variables{{{"value"}}};
        const std::array<Expression::Value, 1> values{{{*number}}};
        return Expression((is_range ? "value in " : "value ") + std::string(demand), variables).holds(values);
    } catch (const Error&) {
        // It is a value with a blank in it, or its bound is a fact that is unknown.
        return false;
    }
}

bool Task::is_enough(std::string_view present) const {
    return (!action.remove && !action.value.empty() && meets(present, value())) ||
           std::ranges::any_of(action.enough,
                               [&](const std::string& demand) { return meets(present, facts.fill(demand)); });
}

Step Task::judge(const std::optional<std::string>& present, std::string text) const {
    Step step;
    step.loose = {action.key, action.remove ? "" : value(), std::move(text)};
    const bool is_flag = action.value.empty() && action.enough.empty() && !action.remove;
    if (present) {
        step.present = present->empty() ? action.key : action.key + " = " + *present;
        step.state = is_flag || is_enough(*present) ? Step::State::set_already : Step::State::needed;
    } else if (action.default_value && is_enough(*action.default_value)) {
        step.state = Step::State::by_default;
    } else if (action.if_present || action.remove) {
        step.state = Step::State::absent;
    }
    return step;
}

void add_edit(Step& step, const jobfiles::JobFile& file, std::string_view old_value,
              std::optional<std::vector<jobfiles::TextEdit>> bytes) {
    if (step.state != Step::State::needed || !bytes) {
        return;
    }
    if (auto edit = make_edit(file, step.loose.key, old_value, step.loose.value, std::move(*bytes))) {
        step.edits.push_back(std::move(*edit));
    }
}

bool may_be_set(const Task& task) {
    return (task.action.kind == ActionKind::setting && is_in_a_settings_file(task)) || plan_by_kind(task).is_in_force();
}

Step plan(const Task& task) {
    Step step = plan_by_kind(task);
    if (task.action.by_hand) {
        step.edits.clear();
    }
    std::string templates = task.action.value;
    for (const std::string& line : task.action.lines) {
        templates += line;
    }
    const std::vector<std::string> guesses = task.facts.guesses(templates);
    step.cautions.insert(step.cautions.end(), guesses.begin(), guesses.end());
    return step;
}

} // namespace iosage::advise
