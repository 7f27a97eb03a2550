#include "support/jobfiles/script.h"

namespace iosage::jobfiles {

std::size_t Script::index_of(const ScriptCommand& command) const {
    const auto found =
        std::find_if(steps.begin(), steps.end(), [&](const Step& step) { return step.command.begin == command.begin; });
    return static_cast<std::size_t>(found - steps.begin());
}

std::vector<bool> Script::blocks_around(std::size_t index) const {
    std::vector<bool> around(blocks.size());
    around[0] = true;
    for (std::size_t block = index < steps.size() ? steps[index].block : 0; block != 0; block = blocks[block].parent) {
        around[block] = true;
    }
    return around;
}

Script scan_script(const JobFile& file) {
    if (file.syntax != Syntax::shell && file.syntax != Syntax::lammps) {
        return {};
    }
    Script script = file.syntax == Syntax::shell ? scan_shell(file.text) : scan_lammps(file.text);
    const LineIndex lines(file.text);
    for (Step& step : script.steps) {
        step.command.line = lines.line_at(step.command.begin);
    }
    return script;
}

std::string_view assigned_name(std::string_view word) {
    Cursor in(word);
    in.move_to(0);
    const std::string_view name = in.take_while(is_name_character);
    if (in.take("[")) {
        in.skip_past("]");
    }
    return !name.empty() && !is_digit(name[0]) && (in.sees("=") || in.sees("+=")) ? name : std::string_view();
}

} // namespace iosage::jobfiles
