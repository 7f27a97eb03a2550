#pragma once

#include <fmt/format.h>
#include <sys/stat.h>

#include "tune/measuring.h"

namespace iosage::testing {

/// A job beside a scratch folder, which it knows as $OUT. Nothing but the job is run: the patch changes a comment.
class Guarding : public Measuring {
protected:
    void SetUp() override {
        Measuring::SetUp();
        std::filesystem::create_directory(out);
        environment = {"OUT=" + out, "TOOLS=" + tools.path()};
        give("note", "a\n");
        tools.write("fix.patch", "--- a/note\n+++ b/note\n@@ -1 +1 @@\n-a\n+b\n");
    }

    /// Builds a file of tests/sandbox into $TOOLS.
    std::string build(const std::string& source, const std::string& name, const Words& flags = {}) {
        Words words{"cc", "-w", source_path("tests/guard/" + source), "-o", tools / name};
        words.insert(words.end(), flags.begin(), flags.end());
        const Outcome outcome = run_command(words);
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return tools / name;
    }
    void take_kernels_help_away() { prefix = {build("without_call.c", "without_seccomp", {"-DCALL=SYS_seccomp"})}; }
    void install(const std::string& name, const std::string& script) {
        std::filesystem::permissions(tools.write(name, "#!/bin/sh\n" + script + '\n'),
                                     std::filesystem::perms::owner_all);
    }

    [[nodiscard]] Outcome iosage_after_prefix(const Words& arguments) const {
        Words words = prefix;
        words.push_back(program_path());
        words.insert(words.end(), arguments.begin(), arguments.end());
        return run_command(words, invocation());
    }
    [[nodiscard]] Words validate_words(Words more, const Words& command = {"sh", "job.sh"}) const {
        more.insert(more.begin(), {"validate", "-f", "json", "--patch", tools / "fix.patch", "--pairs", "1"});
        more.emplace_back("--");
        more.insert(more.end(), command.begin(), command.end());
        return more;
    }
    /// Four runs, the first two traced.
    Outcome run_job(const std::string& script, Words more = {}) {
        give("job.sh", script + '\n');
        return iosage_after_prefix(validate_words(std::move(more)));
    }

    /// All that can be seen of each file below the top, but for iosage's own cache.
    [[nodiscard]] std::map<std::string, std::string> world() const {
        std::map<std::string, std::string> files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(top.path())) {
            struct stat status{};
            if (entry.path() == top / "home" || contains(entry.path().native(), "/home/.cache") ||
                ::lstat(entry.path().c_str(), &status) != 0) {
                continue;
            }
            std::string& facts = files[entry.path()] =
                fmt::format("{:o} {} {} ", status.st_mode, status.st_ino, status.st_uid);
            if (S_ISREG(status.st_mode)) {
                facts += fmt::format("{}.{} {} {}", status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_nlink,
                                     read_file(entry.path()));
            } else if (S_ISLNK(status.st_mode)) {
                facts += std::filesystem::read_symlink(entry.path());
            }
        }
        return files;
    }
    /// Runs the job, and expects the world to stay as it was.
    Outcome run_harmlessly(const std::string& script, Words more = {}) {
        give("job.sh", script + '\n');
        const auto before = world();
        Outcome outcome = iosage_after_prefix(validate_words(std::move(more)));
        EXPECT_EQ(world(), before) << script << '\n' << outcome.err;
        return outcome;
    }

    TempFolder tools;
    std::string out = top / "out";
    Words prefix;
};

/// With and without the kernel's help.
class Guard : public Guarding, public ::testing::WithParamInterface<bool> {
protected:
    void SetUp() override {
        Guarding::SetUp();
        if (!GetParam()) {
            take_kernels_help_away();
        }
    }
};

} // namespace iosage::testing
