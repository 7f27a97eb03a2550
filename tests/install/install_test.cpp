#include <filesystem>

#include "base/input_file.h"
#include "install/installs.h"

namespace iosage::testing::install_test {
namespace {

namespace fs = std::filesystem;

bool has_arrow() {
    return fs::exists(build_folder() + "/libexec/iosage/iosage-parquet");
}

TEST(Install, WorksAfterAMoveToAFolderWithABlank) {
    TempFolder folder;
    install(folder / "first");
    const std::string prefix = folder / "my tools";
    fs::rename(folder / "first", prefix);
    fs::create_symlink(prefix + "/bin/iosage", folder / "link");
    const auto iosage = [&](const Words& words, const Words& environment = {}) {
        const Outcome outcome = run_command(Words{folder / "link"} + words, {"", environment, folder.path()});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.out + outcome.err;
    };

    EXPECT_THAT(iosage({prefix + "/share/doc/iosage/examples/checkpoint-small-writes.darshan"}),
                HasSubstr("many small requests"));
    EXPECT_THAT(iosage({"run", "--trace-dir", "trace", "--", "sh", "-c",
                        "dd if=/dev/zero of=data bs=64 count=20000; grep iosage /proc/self/maps"}),
                AllOf(HasSubstr("wrote 1.2 MiB"), HasSubstr("my tools/libexec/iosage/libiosage_trace.so")));
    EXPECT_THAT(iosage({"trace", "--as-on", source_path("tests/stored/storage-profile-1.json")}),
                HasSubstr("20,000 writes"));
    folder.write("job/fix.patch", "--- /dev/null\n+++ b/new\n@@ -0,0 +1 @@\n+1\n");
    EXPECT_EQ(run_command({folder / "link", "validate", "--patch", "fix.patch", "--pairs", "1", "--", "env", "-i",
                           "grep", "-q", "libiosage_guard.so", "/proc/self/maps"},
                          {"", {}, folder / "job"})
                  .status,
              0);
    EXPECT_EQ(completed("bash", prefix, "iosage fleet sc", folder.path()), "scan");
    for (const char* file : {"man/man1/iosage.1", "zsh/site-functions/_iosage", "fish/vendor_completions.d/iosage.fish",
                             "iosage/slurm/iosage-epilog", "doc/iosage/LICENSE", "doc/iosage/docs/install.md"}) {
        EXPECT_TRUE(fs::exists(prefix + "/share/" + file)) << file;
    }
    if (has_arrow()) {
        iosage({"export", "trace", "-o", "calls.parquet"});
        EXPECT_THAT(read_file(folder / "calls.parquet"), StartsWith("PAR1"));
    }
    for (const char* program : {"bin/iosage", "libexec/iosage/iosage-serve", "libexec/iosage/iosage-parquet",
                                "libexec/iosage/iosage-content"}) {
        EXPECT_THAT(run_command({"ldd", prefix + '/' + program}).out, Not(HasSubstr("=> " + source_path(""))))
            << program;
    }
}

TEST(Install, TheProgramAloneStillFindsItsLibraries) {
    const TempFolder prefix;
    install(prefix.path(), "program");
    EXPECT_FALSE(fs::exists(prefix / "lib") || fs::exists(prefix / "share"));
    const Outcome outcome =
        run_command({prefix / "bin/iosage", "export", example("dxt-small-random-writes"), "-o", prefix / "a.parquet"});
    EXPECT_EQ(outcome.status, has_arrow() ? 0 : 1) << outcome.err;
}

TEST(Install, MpiAndArrowCanBeLeftOut) {
    const TempFolder build;
    const Outcome outcome = run_command({"cmake", "-S", source_path(""), "-B", build.path(), "-G", "Ninja",
                                         "-DIOSAGE_WITH_MPI=OFF", "-DIOSAGE_WITH_ARROW=OFF"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("Without MPI"), HasSubstr("Without Apache Arrow")));
    const std::string steps = run_command({"ninja", "-C", build.path(), "-t", "commands", "iosage"}).out;
    for (const char* part : {"iosage-workload", "iosage-parquet", "libmpi"}) {
        EXPECT_FALSE(contains(steps, part)) << part;
    }
    EXPECT_TRUE(contains(steps, "libiosage_trace.so"));
}

} // namespace
} // namespace iosage::testing::install_test
