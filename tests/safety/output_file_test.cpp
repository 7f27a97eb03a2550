// Every command that writes a file, against every mishap.
#include <fcntl.h>
#include <gmock/gmock.h>
#include <sys/inotify.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "base/descriptor.h"
#include "base/text.h"
#include "common/files.h"
#include "safety/mishaps.h"

namespace iosage::testing::output_file_test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

struct Writing {
    std::string name;
    /// OUT is the output, IN the input, and words after @ are paths in the repository.
    std::string words;
    std::string input;
    /// It finishes what it is writing when a signal comes.
    bool notes_signals = false;
};

void PrintTo(const Writing& writing, std::ostream* out) {
    *out << writing.name;
}

std::vector<Writing> writings() {
    const std::string log = "examples/dxt-small-random-writes.darshan";
    const std::string run = "examples/study/results/python/edge/1";
    std::vector<Writing> all{
        {"diagnose", "IN -o OUT", log},
        {"diagnose_many", "IN @examples -f jsonl -o OUT", log},
        {"diagnose_html", "IN -f html -o OUT", log},
        {"patch", "IN --job-files @examples/scenarios/fio/files --patch OUT -o /dev/null",
         "examples/scenarios/fio/job.darshan"},
        {"dump", "dump IN --dxt -o OUT", log},
        {"dump_events", "dump IN --events -o OUT", run},
        {"explore", "explore IN --no-cache -f sqlite -o OUT", log},
        {"compare", "compare IN IN -o OUT", log},
        {"cards", "cards -o OUT", ""},
        {"export", "export IN -f csv -o OUT", log},
        {"export_chrome", "export IN -f chrome -o OUT", log},
        {"dashboard", "export --dashboard-file OUT", ""},
        {"workflow", "workflow IN -o OUT", "examples/workflows/snapshots.jsonl"},
        {"answers", "evaluate --snapshots IN --save-answers OUT -o /dev/null", "examples/workflows/snapshots.jsonl"},
        {"evaluate", "evaluate --data IN -o OUT", "examples/labels.csv"},
        {"train", "train default --data IN --set trees=1 -o OUT", "data/training/sweep.csv"},
        {"forecast_train", "forecast train IN -o OUT", run},
        {"forecast_predict", "forecast predict IN --model @tests/stored/forecast-model-1.json -o OUT", run},
        {"forecast_evaluate", "forecast evaluate IN -o OUT", run},
        {"fleet_stats", "fleet stats IN -o OUT", "fleet.db"},
        {"fleet_cluster", "fleet cluster IN -f csv -o OUT", "fleet.db"},
        {"validate", "validate --baseline : --candidate true --pairs 1 --no-trace -o OUT", "", true}};
    if (fs::exists(component_path("iosage-parquet"))) {
        all.push_back({"parquet", "export IN -f parquet -o OUT", run});
    }
    return all;
}

class AnOutputFile : public ::testing::TestWithParam<Writing> {
protected:
    void SetUp() override {
        home.write("out/result", "old");
        if (GetParam().input == "fleet.db") {
            input = home / "fleet.db";
            run_with({}, {"fleet", "scan", example_folder(), "--store", input}, home.path());
        }
        before = left();
    }

    Aftermath run(const Mishap& mishap, const std::string& output = "out/result") {
        std::vector<std::string> words;
        for (const std::string_view word : split_words(GetParam().words)) {
            const std::string plain = word[0] == '@' ? source_path(std::string(word.substr(1))) : std::string(word);
            words.push_back(word == "IN" ? input : (word == "OUT" ? output : plain));
        }
        return run_with(mishap, words, home.path());
    }

    /// A journal in the cache is meant to stay.
    [[nodiscard]] Tree left() const {
        Tree tree = tree_of(home.path());
        std::erase_if(
            tree, [](const auto& entry) { return entry.first.starts_with("cache") && !contains(entry.first, ".tmp"); });
        return tree;
    }

    void expect_failure(const Aftermath& after, const std::string& message) {
        EXPECT_EQ(after.termination.describe(), "exit status 1");
        EXPECT_THAT(after.messages, HasSubstr(message));
        EXPECT_EQ(left(), before);
    }

    void expect_quiet_end(const Aftermath& after, int signal) {
        EXPECT_EQ(after.termination.signal, signal) << after.termination.describe();
        EXPECT_THAT(after.messages, Not(HasSubstr("error")));
        EXPECT_EQ(left(), before);
    }

    void expect_success(const Aftermath& after) {
        EXPECT_TRUE(after.termination.is_success()) << after.messages;
        Tree now = left();
        EXPECT_GT(now["out/result"].size(), 50U);
        now["out/result"] = "old";
        EXPECT_EQ(now, before);
    }

    TempFolder home;
    std::string input = source_path(GetParam().input);
    Tree before;
};

INSTANTIATE_TEST_SUITE_P(Commands, AnOutputFile, ::testing::ValuesIn(writings()), ::testing::PrintToStringParamName());

TEST(Help, FailsIfItCannotBeWritten) {
    const TempFolder home;
    using Words = std::vector<std::string>;
    for (const Words& words :
         {Words{"--help"}, Words{"--version"}, Words{"fleet", "--help"}, Words{"dump", "--help"}}) {
        const Aftermath after = run_with({.standard_output = Mishap::Output::full_device}, words, home.path());
        EXPECT_EQ(after.termination.describe(), "exit status 1") << words[0];
        EXPECT_THAT(after.messages, HasSubstr("space"));
    }
}

TEST_P(AnOutputFile, StaysWholeIfItCannotBeWritten) {
    expect_quiet_end(run({.standard_output = Mishap::Output::closed_pipe}, "-"), SIGPIPE);
    expect_failure(run({.standard_output = Mishap::Output::full_device}, "-"), "space");
    for (const bool lacks_unnamed_files : {false, true}) {
        expect_failure(run({.room = 50, .lacks_unnamed_files = lacks_unnamed_files}), "File ");
    }
    // The refusal comes before the work, which would find that this is no input.
    input = home.write("nonsense", "nonsense");
    before = left();
    ::chmod((home / "out").c_str(), 0555);
    const Aftermath refused = run({});
    ::chmod((home / "out").c_str(), 0755);
    expect_failure(refused, "out/result: cannot write: Permission denied");
    EXPECT_THAT(refused.messages, AllOf(Not(HasSubstr("nonsense")), Not(HasSubstr("pair 1"))));
}

TEST_P(AnOutputFile, StaysWholeIfASignalComesWhileItIsWritten) {
    Mishap mishap{.watched = "out", .events = IN_MODIFY, .lacks_unnamed_files = true};
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        mishap.signal = signal;
        GetParam().notes_signals ? expect_success(run(mishap)) : expect_quiet_end(run(mishap), signal);
    }
    home.write("out/result", "old");
    if (Descriptor(::open(home.path().c_str(), O_TMPFILE | O_WRONLY, 0600)).is_open()) {
        expect_quiet_end(run({.signal = SIGKILL, .watched = "out", .events = IN_MODIFY}), SIGKILL);
    }
    mishap.ignores_signal = true;
    expect_success(run(mishap));
}

TEST(AnOutputFileWithAnOddName, IsWrittenAsAShellWould) {
    TempFolder home;
    const std::string longest(255, 'n');
    fs::create_symlink("target", home / "link");
    for (const std::string& name : {longest, std::string("link")}) {
        EXPECT_TRUE(
            run_with({.lacks_unnamed_files = true}, {"cards", "-o", name}, home.path()).termination.is_success());
    }
    EXPECT_TRUE(fs::is_symlink(home / "link"));
    EXPECT_EQ(fs::file_size(home / "target"), fs::file_size(home / longest));
    EXPECT_THAT(run_with({}, {"cards", "-o", longest + 'n'}, home.path()).messages, HasSubstr("too long"));
}

TEST(AnOutputPipe, IsOpenedOnlyOnce) {
    const TempFolder home;
    ASSERT_EQ(::mkfifo((home / "pipe").c_str(), 0600), 0);
    const Descriptor reader(::open((home / "pipe").c_str(), O_RDONLY | O_NONBLOCK));
    const Descriptor watch(::inotify_init1(IN_NONBLOCK));
    ::inotify_add_watch(watch.get(), (home / "pipe").c_str(), IN_OPEN | IN_CLOSE_WRITE);
    run_with({}, {"fleet", "scan", example("many-files"), "--store", "fleet.db", "-o", "pipe"}, home.path());
    std::array<inotify_event, 16> events{};
    ASSERT_GT(::read(watch.get(), events.data(), sizeof events), 0);
    EXPECT_EQ(std::ranges::count(events, IN_CLOSE_WRITE, &inotify_event::mask), 1);
}

} // namespace
} // namespace iosage::testing::output_file_test
