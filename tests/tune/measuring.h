#pragma once

#include <filesystem>
#include <map>

#include "base/input_file.h"
#include "common/checks.h"
#include "common/program.h"

namespace iosage::testing {

using Words = std::vector<std::string>;

/// A job's folder, and beside it a home and a log that the job's commands can write to.
class Measuring : public ::testing::Test {
protected:
    void SetUp() override { std::filesystem::create_directory(job); }

    void give(const std::string& name, const std::string& text) { top.write("job/" + name, text); }

    [[nodiscard]] Invocation invocation() const {
        Invocation call{"", {"HOME=" + top / "home", "LOG=" + top / "log", "JOB=" + job}, job};
        call.environment.insert(call.environment.end(), environment.begin(), environment.end());
        return call;
    }
    [[nodiscard]] Outcome iosage(Words words) const {
        words.insert(words.begin() + 1, {"--format", "json"});
        return run_iosage(words, invocation());
    }
    [[nodiscard]] Outcome validate(const std::string& baseline, const std::string& candidate, Words more = {}) const {
        more.insert(more.begin(), {"validate", "--baseline", baseline, "--candidate", candidate, "--pairs", "5"});
        return iosage(more);
    }

    /// Runs iosage until the log has so many lines, and then sends it the signal.
    [[nodiscard]] Outcome interrupt(Words words, int lines, const std::string& signal) const {
        const std::string script = R"(: >>"$LOG"; "$@" & until [ $(wc -l <"$LOG") -ge )" + std::to_string(lines) +
                                   " ] || ! kill -0 $!; do sleep 0.01; done; kill -" + signal + " $!; wait $!";
        words.insert(words.begin(), {"sh", "-c", script, "sh", program_path()});
        return run_command(words, invocation());
    }

    [[nodiscard]] Words log() const {
        const std::string text = std::filesystem::exists(top / "log") ? read_file(top / "log") : "";
        const std::vector<std::string_view> words = split_words(text);
        return {words.begin(), words.end()};
    }

    [[nodiscard]] std::map<std::string, std::string> job_files() const {
        std::map<std::string, std::string> files;
        for (const std::string& path : files_below(job, "")) {
            files[path.substr(job.size() + 1)] = read_file(path);
        }
        return files;
    }
    [[nodiscard]] bool has_copy() const {
        const std::filesystem::directory_iterator entries(top.path());
        return std::any_of(begin(entries), end(entries),
                           [](const auto& entry) { return contains(entry.path().native(), ".iosage-copy"); });
    }

    static std::string verdict(const Outcome& outcome) { return outcome.json().at("verdict").text(); }
    static std::string reason(const Outcome& outcome) { return outcome.json().at("reason").text(); }

    TempFolder top;
    std::string job = top / "job";
    Words environment;
};

} // namespace iosage::testing
