#include "common/property.h"
#include "support/jobfiles/diff.h"
#include "support/jobfiles/editing.h"
#include "support/jobfiles/samples.h"
#include "support/jobfiles/variables.h"

namespace iosage::jobfiles {
namespace {

using Edits = std::vector<TextEdit>;

std::size_t below(std::size_t limit) {
    return *rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, limit));
}

JobFile damaged(JobFile file) {
    using namespace std::string_view_literals;
    constexpr std::string_view signs = "\"'`\\$&*#!/=,;:<>|(){}[]-?@% \t\r\n\0\xFF"sv;
    for (std::size_t count = below(6); count > 0; --count) {
        file.text.replace(below(file.text.size() + 1), below(3), below(3), signs[below(signs.size())]);
    }
    if (below(3) == 0) {
        file.text.resize(below(file.text.size() + 1));
    }
    if (below(4) == 0) {
        file.syntax = static_cast<Syntax>(below(static_cast<std::size_t>(Syntax::plain)));
    }
    RC_LOG() << syntax_name(file.syntax) << ":\n" << file.text << "\n";
    return file;
}

/// Edits that are handed out must apply, and must not break a sound file.
void check_edits(const JobFile& file, const std::optional<Edits>& edits) {
    if (edits) {
        const JobFile result{file.path, apply_edits(file.text, *edits), file.syntax};
        RC_ASSERT(fault_line(file) != 0U || fault_line(result) == 0U);
        RC_ASSERT(result.text == file.text || !unified_diff("a", file.text, *edits).empty());
    }
}

PROPERTY(DamagedText, SettingsStayWithinTheTextAndEditsAreSoundOrRefused) {
    const JobFile file = damaged(any_settings_file());
    RC_ASSERT(!syntax_name(recognise_syntax("a", file.text)).empty());
    const std::vector<Setting> settings = read_settings(file);
    for (const Setting& setting : settings) {
        RC_ASSERT(setting.begin <= setting.end && setting.end <= file.text.size());
    }
    KeyPath key = settings.empty() ? KeyPath{"a"} : settings[below(settings.size())].key;
    const auto value = *rc::gen::element<std::string>("7", "", "a b", "1, 2", "'", "\"#;}\n");
    check_edits(file, remove_setting(file, key));
    check_edits(file, set_setting(file, key, value));
    key[below(key.size())] = *rc::gen::element<std::string>("added", "*", "", "@", "a[b=c]", "[=]");
    check_edits(file, set_setting(file, key, value));
    key.emplace_back("deeper");
    check_edits(file, set_setting(file, key, value));
}

PROPERTY(DamagedText, CommandsStayWithinTheTextAndEditsAreSoundOrRefused) {
    const JobFile file = damaged(any_script());
    for (const ScriptCommand& command : read_commands(file)) {
        RC_ASSERT(command.begin < command.end && command.end <= file.text.size());
        RC_ASSERT(after(file, insert_line_after(file, command, "a")).size() > file.text.size());
        RC_ASSERT(after(file, remove_words(file, command, 0, command.words.size())).size() <= file.text.size());
        RC_ASSERT(expand_word(file, command, "a$k1").starts_with('a'));
        check_edits(file, set_variable(file, "k1", "a b", command));
        check_edits(file, unset_variable(file, "k1", command));
    }
}

std::string repeated(const std::string& piece, int count) {
    std::string text;
    for (; count > 0; --count) {
        text += piece;
    }
    return text;
}

TEST(DamagedText, EndlessNestingIsAFaultAndNoOverflow) {
    const std::pair<Syntax, const char*> openings[] = {
        {Syntax::json, "["},     {Syntax::toml, "a."},   {Syntax::toml, "a={"},    {Syntax::yaml, "- "},
        {Syntax::yaml, "["},     {Syntax::xml, "<a>"},   {Syntax::openfoam, "a{"}, {Syntax::shell, "$("},
        {Syntax::shell, "\"${"}, {Syntax::shell, "if "}, {Syntax::shell, "( "},    {Syntax::shell, "f() "}};
    for (const auto& [syntax, opening] : openings) {
        EXPECT_EQ(fault_line({"a", repeated(opening, 50'000), syntax}), 1U) << opening;
    }
}

TEST(DamagedText, AVariableThatKeepsDoublingIsLeftAsWritten) {
    const JobFile file = shell_script("A=x\n" + repeated("A=$A$A\n", 100) + "app\n");
    EXPECT_EQ(expand_word(file, command_with(file, "app"), "$A"), "$A");
}

} // namespace
} // namespace iosage::jobfiles
