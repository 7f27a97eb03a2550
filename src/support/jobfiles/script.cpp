#include "support/jobfiles/script.h"

namespace iosage::jobfiles {
namespace {

constexpr std::string_view joined_option = "--export=";

/// A list is searched once for each of its items, so its length is bounded.
constexpr std::size_t list_bytes = 4096;

void append_lists(std::vector<DirectiveList>& lists, std::string_view options, std::size_t offset, bool is_slurm) {
    const std::vector<Step> steps = scan_shell(options).steps;
    if (steps.empty()) {
        return;
    }
    bool is_list = false;
    for (const Word& word : steps[0].command.words) {
        if (is_list || (is_slurm && word.text.starts_with(joined_option))) {
            lists.push_back({{word.text, word.begin + offset, word.end + offset}, is_slurm});
        }
        is_list = word.text == (is_slurm ? "--export" : "-v");
    }
}

} // namespace

std::size_t Script::index_of(const ScriptCommand& command) const {
    const auto found =
        std::ranges::find_if(steps, [&](const Step& step) { return step.command.begin == command.begin; });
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

std::vector<DirectiveList> directive_lists(std::string_view text, const Script& script) {
    std::vector<DirectiveList> lists;
    const std::size_t end = script.steps.empty() ? text.size() : script.steps.front().command.begin;
    for (std::size_t at = content_start(text); at < end; at = next_line(text, at)) {
        const std::string_view line = slice(text, at, line_end(text, at));
        if (line.starts_with("#SBATCH") || line.starts_with("#PBS")) {
            append_lists(lists, line.substr(1), at + 1, line.starts_with("#SBATCH"));
        }
    }
    return lists;
}

std::vector<std::string_view> list_items(const Word& list) {
    const std::size_t begin = list.text.starts_with(joined_option) ? joined_option.size() : 0;
    return split(std::string_view(list.text).substr(begin, list_bytes), ',');
}

} // namespace iosage::jobfiles
