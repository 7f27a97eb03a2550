#include <algorithm>

#include "base/text.h"
#include "common/program.h"
#include "common/property.h"
#include "support/jobfiles/editing.h"
#include "support/jobfiles/samples.h"
#include "support/jobfiles/variables.h"

namespace iosage::jobfiles {
namespace {

template <class Item> Item any_of(const std::vector<Item>& items) {
    return items[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, items.size()))];
}

JobFile revised(const JobFile& file, std::string text) {
    RC_LOG() << file.path << ":\n" << file.text << "\nbecame:\n" << text << "\n";
    RC_ASSERT(text != refused);
    JobFile result{file.path, std::move(text), file.syntax};
    RC_ASSERT(fault_line(result) == 0U);
    return result;
}

Texts listing_without(const JobFile& file, const KeyPath& key) {
    Texts lines = listing(file);
    std::erase_if(lines, [&](const std::string& line) { return line.starts_with(join(key, "/") + "="); });
    return lines;
}

bool keeps_line_endings(const std::string& old_text, const std::string& text) {
    const auto returns = std::ranges::count(text, '\r');
    return returns == (contains(old_text, "\r") ? std::ranges::count(text, '\n') : 0);
}

std::string any_value() {
    return *rc::gen::element<std::string>("4096", "-0.5", "collated", "/scratch/a.b");
}

/// Whether setting everything to what it is leaves the bytes alone.
bool is_stable(const JobFile& file) {
    bool stable = true;
    for (const Setting& setting : read_settings(file)) {
        const bool is_single = find_settings(file, setting.key).size() == 1;
        stable = stable && (!is_single || after(file, set_setting(file, setting.key, setting.value)) == file.text);
    }
    for (const ScriptCommand& command : read_commands(file)) {
        for (const Word& word : command.words) {
            const std::string raw = file.text.substr(word.begin, word.end - word.begin);
            const bool is_bare = raw.find_first_of("'\"\\&") == std::string::npos;
            stable = stable && after(file, replace_word(word, is_bare ? word.text : raw)) == file.text;
        }
    }
    return stable;
}

/// Returns how many exported literals the last command sees, or -1 if setting one again would change the file.
int stable_variables(const JobFile& file) {
    std::vector<ScriptCommand> commands = read_commands(file);
    std::erase_if(commands, [](const ScriptCommand& command) { return command.words.empty(); });
    int count = 0;
    for (const ScriptCommand& command : commands) {
        for (const Word& word : command.words) {
            const auto variable = find_variable(file, word.text.substr(0, word.text.find('=')), &commands.back());
            if (!variable || !variable->exported || contains(variable->value, "$")) {
                continue;
            }
            if (after(file, set_variable(file, variable->name, variable->value, commands.back())) != file.text) {
                return -1;
            }
            ++count;
        }
    }
    return count;
}

TEST(ScenarioFiles, HaveNoFaultsAndKeepTheirBytesWhenNothingChanges) {
    int variables = 0;
    for (const JobFile& file : scenario_files()) {
        EXPECT_EQ(fault_line(file), 0U) << file.path;
        EXPECT_TRUE(is_stable(file)) << file.path;
        EXPECT_GE(stable_variables(file), 0) << file.path;
        variables += stable_variables(file);
    }
    EXPECT_GT(variables, 5);
}

TEST(ScenarioFiles, ScriptsTakeANewVariableAndStillPassBash) {
    for (const JobFile& file : scenario_files()) {
        if (file.syntax == Syntax::shell) {
            const std::string text = after(file, set_variable(file, "NEW", "it's *", read_commands(file).back()));
            EXPECT_TRUE(contains(text, "export NEW='it'\\''s *'\n")) << file.path;
            EXPECT_EQ(testing::run_command({"bash", "-n"}, {.input = text}).status, 0) << file.path;
        }
    }
}

PROPERTY(Lossless, SettingWhatIsAlreadySoKeepsTheBytes) {
    const JobFile settings = any_settings_file();
    RC_ASSERT(is_stable(revised(settings, settings.text)));
    const JobFile script = any_script();
    RC_ASSERT(is_stable(revised(script, script.text)));
    RC_ASSERT(stable_variables(script) >= 0);
}

PROPERTY(Lossless, AChangeTouchesOnlyTheBytesOfItsValue) {
    const JobFile file = any_settings_file();
    const Setting setting = any_of(read_settings(file));
    RC_PRE(find_settings(file, setting.key).size() == 1U);
    const std::string value = any_value();
    const JobFile result = revised(file, after(file, set_setting(file, setting.key, value)));
    RC_ASSERT(result.text.starts_with(file.text.substr(0, setting.begin)));
    RC_ASSERT(result.text.ends_with(file.text.substr(setting.end)));
    RC_ASSERT(listing_without(result, setting.key) == listing_without(file, setting.key));
    // A namelist's list gets the value in every place.
    const std::string read = find_settings(result, setting.key).at(0).value;
    RC_ASSERT(read == value || (file.syntax == Syntax::namelist && contains(read, value)));
}

PROPERTY(Lossless, ANewSettingReadsBackAndCanBeRemovedAgain) {
    const JobFile file = any_settings_file();
    KeyPath key = any_of(read_settings(file)).key;
    RC_PRE(!is_digit(key.back()[0]));
    key.back() = file.syntax == Syntax::xml ? "@added" : "added";
    const std::string value = any_value();
    const std::optional<std::vector<TextEdit>> edits = set_setting(file, key, value);
    const JobFile result = revised(file, after(file, edits));
    for (const TextEdit& edit : edits.value_or(std::vector<TextEdit>())) {
        RC_ASSERT(edit.begin == edit.end);
    }
    RC_ASSERT(find_settings(result, key).at(0).value == value);
    RC_ASSERT(listing_without(result, key) == listing(file));
    RC_ASSERT(keeps_line_endings(file.text, result.text) || !contains(file.text, "\n"));
    RC_ASSERT(listing(revised(result, after(result, remove_setting(result, key)))) == listing(file));
}

PROPERTY(Lossless, ARemovalLeavesTheOtherSettings) {
    const JobFile file = any_settings_file();
    const KeyPath key = any_of(read_settings(file)).key;
    RC_PRE(!is_digit(key.back()[0]));
    const JobFile result = revised(file, after(file, remove_setting(file, key)));
    RC_ASSERT(listing(result) == listing_without(file, key));
    RC_ASSERT(keeps_line_endings(file.text, result.text));
}

Texts words_of(const JobFile& file) {
    Texts words;
    for (const ScriptCommand& command : read_commands(file)) {
        for (const Word& word : command.words) {
            words.push_back(word.text);
        }
    }
    return words;
}

PROPERTY(Lossless, ANewLineOrWordLeavesTheOtherWordsAndPassesBash) {
    const JobFile file = any_script();
    const ScriptCommand command = any_of(read_commands(file));
    std::vector<TextEdit> choices{insert_line_before(file, command, "added"),
                                  insert_line_after(file, command, "added")};
    for (std::size_t index = 0; index < command.words.size(); ++index) {
        choices.push_back(insert_words(command, index, "added"));
    }
    const JobFile result = revised(file, after(file, any_of(choices)));
    Texts words = words_of(result);
    RC_ASSERT(std::erase(words, "added") == 1U);
    RC_ASSERT(words == words_of(file));
    RC_ASSERT(keeps_line_endings(file.text, result.text));
    if (file.syntax == Syntax::shell && !contains(file.text, "\r")) {
        RC_ASSERT(testing::run_command({"bash", "-n"}, {.input = result.text}).status == 0);
    }
}

PROPERTY(Lossless, RemovingArgumentsLeavesTheOtherWords) {
    const JobFile file = any_script();
    const ScriptCommand command = any_of(read_commands(file));
    RC_PRE(command.words.size() > 1U);
    const auto first = *rc::gen::inRange<std::size_t>(1, command.words.size());
    const auto count = *rc::gen::inRange<std::size_t>(1, command.words.size() - first + 1);
    const JobFile result = revised(file, after(file, remove_words(file, command, first, count)));
    RC_ASSERT(words_of(result).size() + count == words_of(file).size());
    RC_ASSERT(read_commands(result).size() == read_commands(file).size());
}

} // namespace
} // namespace iosage::jobfiles
