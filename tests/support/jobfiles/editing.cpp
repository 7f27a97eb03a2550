#include "support/jobfiles/editing.h"

#include <algorithm>
#include <stdexcept>

#include "base/text.h"

namespace iosage::jobfiles {
namespace {

KeyPath key_path(const std::string& key) {
    const std::vector<std::string_view> names = split(key, '/');
    return {names.begin(), names.end()};
}

} // namespace

std::string after(const JobFile& file, const std::optional<std::vector<TextEdit>>& edits) {
    return edits ? apply_edits(file.text, *edits) : refused;
}

std::string after(const JobFile& file, const TextEdit& edit) {
    return apply_edits(file.text, {&edit, 1});
}

std::string with(const JobFile& file, const std::string& key, const std::string& value) {
    return after(file, set_setting(file, key_path(key), value));
}

std::string without(const JobFile& file, const std::string& key) {
    return after(file, remove_setting(file, key_path(key)));
}

Texts values_of(const JobFile& file, const std::string& key) {
    Texts values;
    for (const Setting& setting : find_settings(file, key_path(key))) {
        values.push_back(setting.value);
    }
    return values;
}

Texts listing(const JobFile& file) {
    Texts lines;
    for (const Setting& setting : read_settings(file)) {
        lines.push_back(join(setting.key, "/") + "=" + setting.value);
    }
    return lines;
}

std::size_t fault_line(const JobFile& file) {
    return check_syntax(file).value_or(SyntaxFault()).line;
}

JobFile shell_script(std::string text) {
    return {"job.sh", std::move(text), Syntax::shell};
}

ScriptCommand command_with(const JobFile& file, const std::string& word) {
    const std::vector<ScriptCommand> commands = read_commands(file);
    const auto found = std::find_if(commands.rbegin(), commands.rend(), [&](const ScriptCommand& command) {
        return std::ranges::any_of(command.words, [&](const Word& own) { return own.text == word; });
    });
    if (found == commands.rend()) {
        throw std::invalid_argument("no command has the word " + word);
    }
    return *found;
}

} // namespace iosage::jobfiles
