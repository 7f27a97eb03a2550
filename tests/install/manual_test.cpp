#include "base/input_file.h"
#include "install/installs.h"

namespace iosage::testing::manual_test {
namespace {

class Completion : public ::testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        if (run_command({"sh", "-c", "command -v " + GetParam()}).status != 0) {
            GTEST_SKIP() << GetParam() << " is not installed";
        }
        for (const char* name : {"my job.darshan", "jso.txt", "logs/a.darshan", "logbook", "recipe.toml"}) {
            folder.write(name, "");
        }
    }
    void expect(const std::vector<std::pair<std::string, std::string>>& cases) const {
        for (const auto& [typed, word] : cases) {
            EXPECT_EQ(completed(GetParam(), build_folder(), "iosage " + typed, folder.path()), word) << typed;
        }
    }

    TempFolder folder;
};

TEST_P(Completion, KnowsTheCommandsAndTheirOptions) {
    expect({{"diag", "diagnose"},
            {"fleet sc", "scan"},
            {"evaluate adv", "advice"},
            {"evaluate workflow --skip", "--skip-doubtful"},
            {"help forecast pre", "predict"},
            {"fleet scan logs --sh", "--shard"},
            {"fleet stats --sh", "--sh"},
            {"--vers", "--version"},
            {"--las", "--last"},
            {"a.darshan --anon", "--anonymize"},
            {"run --no-st", "--no-stacks"}});
}

TEST_P(Completion, OffersAFixedSetOfValuesAndNoFiles) {
    expect({{"compare --format jso", "json"},
            {"compare --format=mar", "--format=markdown"},
            {"export -f chr", "chrome"},
            {"dump -f mar", "mar"},
            {"--detector r", "rules"},
            {"run --allow B,haz", "B,hazard"},
            {"validate --fail-on no", "no_change"},
            {"cards access_g", "access_granularity"}});
}

TEST_P(Completion, OffersFilesOtherwise) {
    expect({{"my", "my job.darshan"},
            {"explore --top 3 logs/a", "logs/a.darshan"},
            {"diagnose -o js", "jso.txt"},
            {"--log-dir log", "logs"},
            {"train pap", "paper"},
            {"train rec", "recipe.toml"}});
}

TEST_P(Completion, LeavesTheTracedProgramItsOwnLine) {
    expect({{"run -o report -- sha256s", "sha256sum"},
            {"run sha256s", "sha256sum"},
            {"run -- cat rec", "recipe.toml"},
            {"run -- cat --no-st", "--no-st"}});
}

INSTANTIATE_TEST_SUITE_P(Shells, Completion, ::testing::Values("bash", "zsh", "fish"),
                         [](const auto& shell) { return shell.param; });

/// The fixed sets are read from the help's wording, so a new wording could lose one or invent one.
TEST(CompletedValues, AreNeitherMissingNorRefused) {
    const std::string script = read_file(build_folder() + "/share/bash-completion/completions/iosage");
    const TempFolder folder;
    int tried = 0;
    for (const std::string_view line : split(script, '\n')) {
        const std::vector<std::string_view> parts = split(line, '\'');
        if (parts.size() != 5 || parts[2] != ") choices=" || !contains(parts[1], " --")) {
            continue;
        }
        const std::vector<std::string_view> start = split_words(parts[1]);
        const Words words(start.begin(), start.end());
        const Words command(words.begin(), words.end() - 1);
        const std::string help = run_iosage(command + Words{"--help"}).out;
        for (const char* kind : {" FORMAT", " KIND", " WHAT", " VERDICT", " PERIOD"}) {
            EXPECT_FALSE(contains(help, words.back() + kind) && parts[3].empty()) << line;
        }
        for (const std::string_view value : split_words(parts[3])) {
            // For want of an input it stops, but only after it has read its options.
            const Outcome outcome = run_iosage(words + Words{std::string(value)}, {.folder = folder.path()});
            EXPECT_THAT(outcome.err, Not(HasSubstr('"' + std::string(value) + '"'))) << line;
            ++tried;
        }
    }
    EXPECT_GT(tried, 100);
    EXPECT_THAT(run_iosage({"dump", "--format", "html"}).err, HasSubstr("\"html\""));
}

std::string page(const std::string& name) {
    const Outcome outcome =
        run_command({"man", "--warnings=w", "-l", build_folder() + "/share/man/man1/" + name + ".1"},
                    {.environment = {"MANWIDTH=400", "LC_ALL=C.UTF-8"}});
    EXPECT_EQ(outcome.err, "") << name;
    return outcome.out;
}

/// In the help, a name ends where its summary starts with a capital.
Words listed_commands() {
    const std::string help = run_iosage({"--help"}).out;
    const std::size_t start = help.find("Commands:");
    Words commands;
    for (const std::string_view line :
         split(std::string_view(help).substr(start, help.find("Examples:") - start), '\n')) {
        if (line.starts_with("  ")) {
            commands.emplace_back(trim(line.substr(0, line.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ"))));
        }
    }
    return commands;
}

TEST(ManPages, HoldAllOfTheHelpAndDrawNoWarning) {
    if (run_command({"sh", "-c", "command -v man"}).status != 0) {
        GTEST_SKIP() << "man is not installed";
    }
    const std::string overview = page("iosage");
    EXPECT_THAT(overview, HasSubstr("EXIT STATUS"));
    const Words commands = listed_commands();
    EXPECT_THAT(commands, Contains("forecast evaluate"));
    for (const std::string& command : commands) {
        const std::string name = "iosage-" + replace_all(command, " ", "-");
        EXPECT_THAT(overview, HasSubstr(name + "(1)"));
        const std::string text = page(name);
        const std::vector<std::string_view> words = split_words(command);
        const std::string help = run_iosage(Words(words.begin(), words.end()) + Words{"--help"}).out;
        for (const std::string_view word : split_words(help)) {
            if (word.starts_with("--")) {
                EXPECT_THAT(text, HasSubstr(std::string(word.substr(0, word.find(','))))) << name;
            }
        }
    }
    EXPECT_THAT(page("iosage-validate"), HasSubstr("--patch fix.patch --check-output 'out/*' -- srun ./sim"));
}

} // namespace
} // namespace iosage::testing::manual_test
