#include "support/jobfiles/directives.h"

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
