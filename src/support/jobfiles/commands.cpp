#include "support/jobfiles/commands.h"

#include <stdexcept>

#include "support/jobfiles/script.h"

namespace iosage::jobfiles {
namespace {

struct Surroundings {
    std::size_t before = 0;
    std::size_t after = 0;
    std::string indentation_before;
    std::string indentation_after;
};

/// The nearest gaps that are passed whenever the command runs: those of the blocks that hold it.
Surroundings surroundings_of(const JobFile& file, const ScriptCommand& command) {
    const Script script = scan_script(file);
    const std::vector<bool> around = script.blocks_around(script.index_of(command));
    Gap before{line_start(file.text, command.begin), 0};
    Gap after{next_line(file.text, command.end), 0};
    std::vector<std::optional<std::size_t>> statement_starts(script.blocks.size());
    for (const Gap& gap : script.gaps) {
        if (around[gap.block] && gap.offset > command.begin) {
            after = gap;
            break;
        }
        if (around[gap.block]) {
            before = gap;
            statement_starts[gap.block] = gap.offset;
        }
    }
    return {before.offset, after.offset, indentation(file.text, before.offset),
            indentation(file.text, statement_starts[after.block].value_or(before.offset))};
}

TextEdit insert_indented(const JobFile& file, std::size_t offset, const std::string& indent, std::string_view text) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        lines.push_back(indent + std::string(line));
    }
    return insert_lines(file.text, offset, join(lines, "\n"));
}

bool is_only_spacing(std::string_view text) {
    return text.find_first_not_of(" \t\r\n\\&") == std::string_view::npos;
}

/// Where the shell needs a command, as in a chain or an otherwise empty branch, ":" takes its place.
TextEdit remove_command(const JobFile& file, const ScriptCommand& command) {
    TextEdit removal = remove_range(file.text, command.begin, command.end);
    if (file.syntax != Syntax::shell) {
        return removal;
    }
    const Script script = scan_script(file);
    const std::size_t index = script.index_of(command);
    const bool is_joined =
        index < script.steps.size() && (script.steps[index].follows_in_chain || script.steps[index].runs_apart);
    const bool is_needed = is_joined || (!script.fault && scan_shell(apply_edits(file.text, {&removal, 1})).fault);
    return is_needed ? TextEdit{command.begin, command.end, ":"} : removal;
}

} // namespace

std::vector<ScriptCommand> read_commands(const JobFile& file) {
    std::vector<ScriptCommand> commands;
    for (Step& step : scan_script(file).steps) {
        if (!step.is_loop_header) {
            commands.push_back(std::move(step.command));
        }
    }
    return commands;
}

TextEdit replace_word(const Word& word, std::string_view raw) {
    return {word.begin, word.end, std::string(raw)};
}

TextEdit remove_words(const JobFile& file, const ScriptCommand& command, std::size_t first, std::size_t count) {
    const std::vector<Word>& words = command.words;
    if (first > words.size() || count > words.size() - first) {
        throw std::out_of_range("the command has no such words");
    }
    if (count == 0) {
        return {command.begin, command.begin, ""};
    }
    const std::size_t last = first + count - 1;
    const auto gap_before = [&](std::size_t index) {
        return slice(file.text, words[index - 1].end, words[index].begin);
    };
    TextEdit edit{words[first].begin, words[last].end, ""};
    for (std::size_t index = first + 1; index <= last; ++index) {
        // A redirection may stand among the words.
        edit.replacement += is_only_spacing(gap_before(index)) ? "" : gap_before(index);
    }
    const bool has_next = last + 1 < words.size() && is_only_spacing(gap_before(last + 1));
    const bool has_previous = first > 0 && is_only_spacing(gap_before(first));
    if (!edit.replacement.empty()) {
        return edit;
    }
    // The first word of a continued line leaves the line break to its follower.
    if (has_next && (!has_previous || contains(gap_before(first), "\n"))) {
        edit.end = words[last + 1].begin;
    } else if (has_previous) {
        edit.begin = words[first - 1].end;
    } else if (edit.begin == command.begin && edit.end == command.end) {
        return remove_command(file, command);
    }
    return edit;
}

TextEdit insert_words(const ScriptCommand& command, std::size_t after_index, std::string_view raw) {
    const std::size_t end = command.words.at(after_index).end;
    return {end, end, " " + std::string(raw)};
}

TextEdit insert_line_before(const JobFile& file, const ScriptCommand& command, std::string_view line) {
    const Surroundings place = surroundings_of(file, command);
    return insert_indented(file, place.before, place.indentation_before, line);
}

TextEdit insert_line_after(const JobFile& file, const ScriptCommand& command, std::string_view line) {
    const Surroundings place = surroundings_of(file, command);
    return insert_indented(file, place.after, place.indentation_after, line);
}

std::string shell_quote(std::string_view text) {
    const auto is_harmless = [](char c) { return is_name_character(c) || is_one_of(c, "@%+=:,./-"); };
    if (!text.empty() && std::ranges::all_of(text, is_harmless)) {
        return std::string(text);
    }
    std::string quoted = "'";
    for (const char c : text) {
        quoted += c == '\'' ? R"('\'')" : std::string(1, c);
    }
    return quoted + "'";
}

std::string shell_line(const std::vector<std::string>& words) {
    std::vector<std::string> quoted(words.size());
    std::ranges::transform(words, quoted.begin(), shell_quote);
    return join(quoted, " ");
}

} // namespace iosage::jobfiles
