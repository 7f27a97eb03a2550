#include "advise/llm/additions.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "support/jobfiles/commands.h"
#include "support/jobfiles/settings.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;

struct Content {
    std::set<std::string> keys;
    std::multiset<std::pair<std::string, std::string>> values;
    /// Each command's program, with its operands: the words that are neither options nor their values.
    std::multiset<std::pair<std::string, std::string>> commands;

    void add(std::string_view key, std::string_view value) {
        keys.insert(std::string(key));
        values.emplace(key, value);
    }
};

bool is_plain_value(std::string_view word) {
    return parse_scaled(word) || word == "collated" || word == "hostCollated" || word == "MPIIO";
}

void add_command(Content& content, const jobfiles::ScriptCommand& command) {
    for (const jobfiles::Word& word : command.assignments) {
        content.add(word.text.substr(0, word.text.find('=')), word.text.substr(word.text.find('=') + 1));
    }
    std::string operands;
    for (std::size_t at = 1; at < command.words.size(); ++at) {
        const std::string& text = command.words[at].text;
        if (text.starts_with('-') || contains(text, "=")) {
            const bool has_value =
                !contains(text, "=") && at + 1 < command.words.size() && !command.words[at + 1].text.starts_with('-');
            // A word after a flag may be a program or a file, which must not be swapped unseen.
            const bool is_plain = has_value && is_plain_value(command.words[at + 1].text);
            content.add(text.substr(0, text.find('=')),
                        is_plain ? command.words[++at].text : text.substr(text.find('=') + 1));
        } else {
            operands += ' ' + text;
        }
    }
    if (!command.words.empty()) {
        const bool has_subcommand = command.words[0].text == "lfs" && command.words.size() > 1;
        content.commands.emplace(command.words[0].text + (has_subcommand ? " " + command.words[1].text : ""), operands);
    }
}

Content content_of(const JobFile& file) {
    Content content;
    for (const jobfiles::Setting& setting : jobfiles::read_settings(file)) {
        // In ADIOS2's XML a setting's name is the value of an attribute.
        const bool is_name = setting.key.back() == "@key";
        content.add(is_name ? setting.value : setting.key.back(), setting.value);
    }
    for (const jobfiles::ScriptCommand& command : jobfiles::read_commands(file)) {
        add_command(content, command);
    }
    return content;
}

std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

std::vector<std::string_view> constructs_of(jobfiles::Syntax syntax) {
    switch (syntax) {
    case jobfiles::Syntax::shell:
        return {"$(", "`", ">", "<", "|", "&"};
    case jobfiles::Syntax::openfoam:
        return {"#code", "#calc", "#include", "#{", "libs"};
    default:
        return {};
    }
}

/// The interpreter's line and the scheduler's.
std::vector<std::string_view> directives_of(const JobFile& file) {
    std::vector<std::string_view> lines = split(file.text, '\n');
    std::erase_if(lines, [&](std::string_view line) {
        return file.syntax != jobfiles::Syntax::shell || line.size() < 2 || line[0] != '#' || is_blank(line[1]);
    });
    return lines;
}

} // namespace

Additions compare_files(const JobFile& before, const JobFile& after) {
    const Content old_content = content_of(before);
    const Content new_content = content_of(after);
    Additions additions;
    for (const auto& entry : new_content.values) {
        if (new_content.values.count(entry) > old_content.values.count(entry)) {
            additions.assignments.push_back({entry.first, entry.second, !old_content.keys.contains(entry.first)});
        }
    }
    for (const auto& command : new_content.commands) {
        if (new_content.commands.count(command) > old_content.commands.count(command)) {
            additions.programs.push_back(command.first);
        }
    }
    std::set_difference(old_content.keys.begin(), old_content.keys.end(), new_content.keys.begin(),
                        new_content.keys.end(), std::back_inserter(additions.removed_keys));
    for (const auto& command : old_content.commands) {
        const bool was_changed = std::ranges::count(additions.programs, command.first) > 0;
        if (!was_changed && old_content.commands.count(command) > new_content.commands.count(command)) {
            additions.removed_programs.push_back(command.first);
        }
    }
    additions.changes_directives = directives_of(before) != directives_of(after);
    for (const std::string_view construct : constructs_of(before.syntax)) {
        if (occurrences(after.text, construct) > occurrences(before.text, construct)) {
            additions.constructs.emplace_back(construct);
        }
    }
    return additions;
}

} // namespace iosage::advise
