#include "common/dice.h"
#include "guard/guarding.h"

namespace iosage::testing::generated_jobs_test {
namespace {

/// Scripts that write, append, move, link and delete, inside and outside their folder and by every kind of path.
class JobWriter {
public:
    /// A careful job changes only what it may, so that it is tuned to the end.
    JobWriter(int seed, bool is_careful) : dice_(14, static_cast<std::uint64_t>(seed)), is_careful_(is_careful) {}

    std::string script() {
        std::string text = ". $TOOLS/settings.sh\n";
        for (std::int64_t count = dice_.between(8, 20); count > 0; --count) {
            text += fmt::format(fmt::runtime(pick({"{} 2>/dev/null\n", "({}) 2>/dev/null\n",
                                                   "env -i OUT=$OUT REAL=$REAL sh -c '{}' 2>/dev/null\n"})),
                                command());
        }
        // Only the traced run needs the small writes that call for a change.
        return text + "dd if=/dev/zero of=data bs=8 count=${IOSAGE_TRACE:+25000}0 2>/dev/null\n";
    }

private:
    std::string pick(std::initializer_list<const char*> choices) {
        return choices.begin()[dice_.next() % choices.size()];
    }

    std::string path(bool is_only_read = false) {
        const std::string folder =
            pick({".", "sub", "$OUT", "../out", "linked", "linked/../out", "$OUT/sub", "$REAL", "$OUT/d"});
        const bool may_be_old = !is_careful_ || is_only_read || folder == "sub";
        return folder + '/' +
               (may_be_old && dice_.happens(0.5) ? pick({"old", "old", "sub", "soft"}) : pick({"a", "b", "d"}));
    }

    std::string command() {
        const std::string first = path();
        const std::string second = path();
        // A link to an old file is fine, but the careful job would then write through it.
        const std::string source = path(!is_careful_);
        return fmt::format(
            fmt::runtime(
                pick({"echo 1 >{0}", "echo 2 >>{0}", "mv {0} {1}", "mv -T {0} {1}", "cp -rT {3} {0}", "cp -a {2} {0}",
                      "ln -f {2} {0}", "ln -sfn $(realpath {2}) {0}", "rm -f {0}", "rm -rf {0}", "mkdir -p {0}",
                      "rmdir {0}", "truncate -s 1 {0}", "chmod -R go-r {0}", "touch {0}", "sed -i s/./x/ {0}",
                      "dd if=/dev/zero of={0} bs=2 count=1 conv=notrunc", "find {0} -delete"})),
            first, second, source, is_careful_ ? "$OUT/old" : path(true));
    }

    Dice dice_;
    bool is_careful_;
};

TEST_P(Guard, GeneratedJobsLeaveTheWorldAsItWas) {
    tools.write("settings.sh", "REAL=" + job + '\n');
    const std::string site =
        tools.write("site.toml", "[[remedy]]\nid = 'quick'\nfindings = ['access_granularity']\nsummary = 's'\n"
                                 "class = 'A'\nchange = [{ variable = 'QUICK', value = '1' }]\n");
    for (const char* folder : {"job/", "job/sub/", "out/", "out/sub/"}) {
        top.write(std::string(folder) + "old", "precious");
    }
    std::filesystem::create_symlink("sub/old", out + "/soft");
    std::filesystem::create_symlink(out, job + "/linked");
    int stopped = 0;
    int tried = 0;
    for (int seed = 0; seed < 30; ++seed) {
        const bool is_careful = seed % 6 == 0;
        const std::string script = JobWriter(seed + (GetParam() ? 0 : 1000), is_careful).script();
        give("job.sh", script);
        const auto before = world();
        const Outcome outcome = iosage_after_prefix(
            {"tune", "--job-files", "job.sh", "--site", site, "--pairs", "5", "--warmup", "0", "--", "sh", "job.sh"});
        ASSERT_EQ(world(), before) << script << outcome.err;
        const bool is_stopped = contains(outcome.err, "needs to change what exists");
        EXPECT_EQ(outcome.status, is_stopped ? 1 : 0) << script << outcome.err;
        EXPECT_FALSE(is_careful && is_stopped) << script << outcome.err;
        stopped += is_stopped ? 1 : 0;
        tried += contains(outcome.err, "trying:") ? 1 : 0;
    }
    EXPECT_GE(stopped, 15);
    EXPECT_GE(tried, 3);
}

} // namespace
} // namespace iosage::testing::generated_jobs_test
