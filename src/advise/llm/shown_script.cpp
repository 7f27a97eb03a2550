#include <algorithm>
#include <ranges>
#include <set>

#include "advise/llm/shown_parts.h"
#include "base/text.h"
#include "support/jobfiles/script.h"

namespace iosage::advise {
namespace {

using jobfiles::ScriptCommand;
using jobfiles::Word;

bool is_directive(std::string_view word) {
    return word.starts_with("#!") || is_among(word, "#SBATCH #PBS #BSUB #$ #DW #BB #flux:");
}

class ScriptFilter {
public:
    ScriptFilter(const jobfiles::JobFile& file, IoWords words)
        : text_(file.text), words_(std::move(words)), parts_(text_), is_command_(text_.size()),
          is_lammps_(file.syntax == jobfiles::Syntax::lammps) {}

    ShownParts filter() && {
        const jobfiles::Script script = is_lammps_ ? jobfiles::scan_lammps(text_) : jobfiles::scan_shell(text_);
        for (const jobfiles::Step& step : script.steps) {
            std::ranges::for_each(step.command.assignments, [&](const Word& word) { learn_name(word); });
            std::ranges::for_each(step.command.words, [&](const Word& word) { learn_name(word); });
        }
        // Backwards, since a variable matters if a later command that matters uses it.
        for (const jobfiles::Step& step : script.steps | std::views::reverse) {
            filter_command(step.command);
        }
        for (const std::string_view line : split(text_, '\n')) {
            filter_rest(line);
        }
        return std::move(parts_);
    }

private:
    [[nodiscard]] std::string_view raw(const Word& word) const {
        return text_.substr(word.begin, word.end - word.begin);
    }

    void learn_name(const Word& word) {
        if (const std::string_view name = jobfiles::assigned_name(raw(word)); !name.empty()) {
            assigned_.insert(name);
        }
    }

    /// The script's own variables are known by their names, whatever those are.
    void note_uses(std::string_view text) {
        for (const std::string_view name : variables_in(text)) {
            used_.insert(name);
            words_.add(assigned_.contains(name) || is_lammps_ ? name : "");
        }
    }

    void filter_assignment(std::string_view word, std::string_view name) {
        if (used_.contains(name) || words_.cover(name)) {
            note_uses(word);
            parts_.show(word.substr(0, word.find('=') + 1));
            if (const std::string_view value = word.substr(word.find('=') + 1); words_.cover(value)) {
                parts_.show(value);
            }
        }
    }

    void filter_command(const ScriptCommand& command) {
        const std::string_view whole = text_.substr(command.begin, command.end - command.begin);
        const std::string_view program = command.first_word();
        const std::string_view name = base_name(program);
        const bool is_wanted = program.empty() || program.starts_with('$') || program.starts_with('[') ||
                               (words_.cover(name) && words_.occur_in(name));
        const auto claim = [&](std::string_view part) {
            std::fill_n(is_command_.begin() + (part.data() - text_.data()), part.size(), true);
        };
        if (!is_wanted) {
            claim(whole);
            parts_.hide(whole);
            return;
        }
        // Their ids and columns are the user's own words, and all of them describe output.
        const bool is_dump = is_lammps_ && (name.starts_with("dump") || name == "undump");
        for (const Word& word : command.assignments) {
            claim(raw(word));
            filter_assignment(raw(word), jobfiles::assigned_name(raw(word)));
        }
        for (const Word& word : command.words) {
            claim(raw(word));
            const std::string_view variable = jobfiles::assigned_name(raw(word));
            if (name == "export" && !variable.empty()) {
                filter_assignment(raw(word), variable);
                continue;
            }
            note_uses(raw(word));
            is_dump ? parts_.show(raw(word)) : show_argument(raw(word), words_, parts_);
        }
    }

    void filter_directive(std::string_view line) {
        const std::vector<std::string_view> words = split_words(line);
        parts_.show(words[0].starts_with("#!") && !words_.cover(words[0]) ? "" : words[0]);
        for (const std::string_view word : std::span(words).subspan(1)) {
            if (word.starts_with('#')) {
                break;
            }
            show_argument(word, words_, parts_);
        }
    }

    /// Keywords, operators, redirections and here-documents are shown if all of a stretch is known; comments never.
    void filter_rest(std::string_view line) {
        const auto offset = static_cast<std::size_t>(line.data() - text_.data());
        const std::vector<std::string_view> words = split_words(line);
        if (words.empty()) {
            return;
        }
        if (is_directive(words[0]) && !is_command_[offset]) {
            filter_directive(line);
            return;
        }
        for (std::size_t at = 0; at < line.size();) {
            std::size_t end = at;
            while (end < line.size() && !is_command_[offset + end]) {
                ++end;
            }
            std::string_view stretch = line.substr(at, end - at);
            stretch = stretch.substr(0, stretch.find('#'));
            // A number on a line of its own may be what a program asks for.
            const bool says_what_it_is =
                stretch.size() < line.size() || words_.occur_in(stretch) || std::ranges::none_of(stretch, is_word_byte);
            if (says_what_it_is && words_.cover(stretch)) {
                parts_.show(stretch);
            }
            at = end + 1;
        }
    }

    std::string_view text_;
    IoWords words_;
    ShownParts parts_;
    /// The bytes that a command has decided on.
    std::vector<bool> is_command_;
    std::set<std::string_view> assigned_;
    std::set<std::string_view> used_;
    bool is_lammps_;
};

} // namespace

void show_argument(std::string_view word, const IoWords& words, ShownParts& parts) {
    const std::string_view name = word.substr(0, word.find('=') + 1);
    parts.show(words.cover(word) ? word : (words.cover(name) ? name : ""));
}

ShownParts shown_parts_of_script(const jobfiles::JobFile& file, IoWords words) {
    return ScriptFilter(file, std::move(words)).filter();
}

} // namespace iosage::advise
