#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/jobfiles/job_file.h"
#include "support/jobfiles/text_edit.h"

namespace iosage::jobfiles {

struct Word {
    /// Without quotes; variables and substitutions stay as they are written.
    std::string text;
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// A simple command of a shell script, or a command of a LAMMPS input. Redirections are not words.
struct ScriptCommand {
    /// Each "NAME=value" before the first word. A command may have assignments and no words.
    std::vector<Word> assignments;
    std::vector<Word> words;
    std::size_t line = 0;
    std::size_t begin = 0;
    std::size_t end = 0;

    /// Empty if it only assigns.
    [[nodiscard]] std::string_view first_word() const { return words.empty() ? std::string_view() : words[0].text; }
};

/// In the file's order, including those in pipelines, branches, loops and functions.
std::vector<ScriptCommand> read_commands(const JobFile& file);

/// `raw` is written as it is: pass literal text through `shell_quote`.
TextEdit replace_word(const Word& word, std::string_view raw);
TextEdit remove_words(const JobFile& file, const ScriptCommand& command, std::size_t first, std::size_t count);
TextEdit insert_words(const ScriptCommand& command, std::size_t after_index, std::string_view raw);

/// These add a line at the nearest place where one is safe: outside the pipeline or && chain that holds
/// the command, and never above the scheduler's directives.
TextEdit insert_line_before(const JobFile& file, const ScriptCommand& command, std::string_view line);
TextEdit insert_line_after(const JobFile& file, const ScriptCommand& command, std::string_view line);

/// One shell word that stands for the text, without quotes if it needs none.
std::string shell_quote(std::string_view text);
/// The command that a shell splits into these words.
std::string shell_line(const std::vector<std::string>& words);

} // namespace iosage::jobfiles
