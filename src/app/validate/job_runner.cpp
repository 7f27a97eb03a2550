#include "app/validate/job_runner.h"

#include <fmt/format.h>

#include <algorithm>

#include "app/validate/passing_trace.h"
#include "base/duration.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/files.h"
#include "base/limits.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "jobfiles/commands.h"
#include "record/kernel_files.h"

namespace iosage {
namespace {

namespace fs = std::filesystem;

constexpr const char* shell = "/bin/sh";

std::vector<std::vector<std::string>> simple_commands(const std::vector<std::string>& words) {
    if (words.size() != 3 || !words[0].ends_with("sh") || words[1] != "-c") {
        return {words};
    }
    std::vector<std::vector<std::string>> commands;
    for (const jobfiles::ScriptCommand& command : jobfiles::read_commands({"", words[2], jobfiles::Syntax::shell})) {
        std::vector<std::string> texts(command.words.size());
        std::transform(command.words.begin(), command.words.end(), texts.begin(), [](auto& word) { return word.text; });
        if (!texts.empty()) {
            commands.push_back(std::move(texts));
        }
    }
    return commands;
}

bool mentions_sbatch(const std::string& word, const fs::path& folder) {
    std::error_code failure;
    const fs::path path = folder / word;
    const bool is_script = fs::file_size(path, failure) < limits::found_job_file_bytes && !failure;
    return contains(word, "sbatch") || (is_script && contains(record::read_kernel_file(path), "sbatch "));
}

process::Purpose purpose_of(const std::vector<std::string>& words, const fs::path& folder) {
    process::Purpose purpose = process::Purpose::job;
    for (const std::vector<std::string>& command : simple_commands(words)) {
        if (base_name(command[0]) == "sbatch") {
            return process::Purpose::batch_job;
        }
        if (std::any_of(command.begin(), command.end(), [&](auto& word) { return mentions_sbatch(word, folder); })) {
            purpose = process::Purpose::submitter;
        }
    }
    return purpose;
}

std::string describe_failure(const process::TimedRun& run) {
    return run.timed_out ? "was stopped by the time-out" : "ended with " + run.ending.describe();
}

} // namespace

std::vector<std::string> shell_words(const std::string& command) {
    return {shell, "-c", command};
}

std::vector<std::string> arguments_of(const std::vector<std::string>& words) {
    std::vector<std::string> arguments;
    for (const std::vector<std::string>& command : simple_commands(words)) {
        for (const std::string& word : command) {
            arguments.push_back(word.substr(word.find('=') + 1));
        }
    }
    std::erase_if(arguments, [](const std::string& word) { return word.empty() || word == "." || word == "/"; });
    return arguments;
}

std::string last_lines(std::string_view output) {
    constexpr std::size_t most_lines = 8;
    constexpr std::size_t longest_line = 300;
    const std::vector<std::string_view> lines = split(trim(output), '\n');
    std::vector<std::string> kept;
    for (const std::string_view line : std::span(lines).last(std::min(most_lines, lines.size()))) {
        kept.emplace_back(line.substr(0, longest_line));
    }
    return join(kept, "\n");
}

JobRunner::JobRunner(RunRules rules, process::FolderCopy* copy)
    : rules_(std::move(rules)), copy_(copy), folder_(fs::current_path()) {
    if (copy_ != nullptr) {
        folder_ = lies_in(folder_, copy_->original()) ? relocate(folder_) : copy_->path();
    }
}

double JobRunner::seconds_per_run() const {
    return runs_ == 0 ? 0 : seconds_ / static_cast<double>(runs_);
}

std::string JobRunner::relocate(const std::string& text) const {
    return copy_ == nullptr ? text : copy_->relocate(text);
}

ProgramStart JobRunner::start_of(std::vector<std::string> words, Side side) const {
    ProgramStart start{std::move(words), {{"IOSAGE_SIDE", std::string(name_of(side))}}};
    if (copy_ == nullptr) {
        return start;
    }
    for (std::string& word : start.words) {
        // A path such as ../job/run.sh would lead back into the original.
        std::error_code ignored;
        const bool leaves = word.starts_with("../") || !lies_in(fs::current_path().native(), copy_->original());
        word = relocate(leaves && contains(word, "/") && fs::exists(word, ignored) &&
                                lies_in(fs::absolute(word).lexically_normal().native(), copy_->original())
                            ? fs::absolute(word).lexically_normal().native()
                            : word);
    }
    start.folder = start.environment["PWD"] = folder_;
    for (const char* variable : {"SLURM_SUBMIT_DIR", "PBS_O_WORKDIR", "LS_SUBCWD"}) {
        if (const auto value = environment_variable(variable)) {
            start.environment[variable] = relocate(*value);
        }
    }
    return start;
}

process::TimedRun JobRunner::run_helper(const std::string& command, Side side) const {
    return process::run_timed(start_of(shell_words(command), side), process::Purpose::helper, rules_.timeout_seconds);
}

void JobRunner::require(std::string_view option, const std::string& command, Side side) const {
    if (command.empty()) {
        return;
    }
    if (const process::TimedRun run = run_helper(command, side); !run.is_success()) {
        throw Error(ErrorKind::invalid, option, "the command " + describe_failure(run),
                    std::string(trim("it must succeed before or after every run\n" + last_lines(run.output))));
    }
}

JobRun JobRunner::launch(const Variant& variant, Side side, bool is_traced) const {
    JobRun run;
    const auto timed = [&](ProgramStart start) {
        run.timed = process::run_timed(std::move(start), purpose_of(variant.words, folder_),
                                       variant.timeout_seconds ? variant.timeout_seconds : rules_.timeout_seconds);
        return run.timed.ending;
    };
    if (!is_traced) {
        timed(start_of(variant.words, side));
        return run;
    }
    PassingTrace trace = trace_in_passing(start_of(variant.words, side), timed);
    run.profile = std::move(trace.profile);
    if (!run.profile) {
        run.warnings.push_back("the job could not be traced: " + trace.obstacle);
        return run;
    }
    if (run.timed.is_batch_job) {
        run.profile->job.runtime_seconds = run.timed.seconds;
    }
    if (copy_ != nullptr) {
        if (const std::string names = written_outside(*run.profile, copy_->path()); !names.empty()) {
            run.warnings.push_back("the job writes outside the copy of its folder, where every run changes the real "
                                   "files: " +
                                   names);
        }
        move_files(*run.profile, copy_->path(), copy_->original());
    }
    return run;
}

void JobRunner::audit(JobRun& run, const process::WrittenFiles& outputs, Side side) const {
    const auto passes = [&](std::string_view subject, const process::TimedRun& result) {
        if (!result.is_success()) {
            run.fault = fmt::format("{}{}", subject, describe_failure(result));
            run.fault_output = last_lines(result.output);
        }
        return result.is_success();
    };
    if (!passes("", run.timed)) {
        return;
    }
    if (run.timed.left_running > 0) {
        run.warnings.push_back(fmt::format(
            "the {} leaves processes running; they are ended, and their time is not counted", name_of(side)));
    }
    run.outputs = outputs.collect(!rules_.has_own_check());
    if (side == Side::candidate && !rules_.check.empty() &&
        !passes("failed --check, which ", run_helper(rules_.check, side))) {
        return;
    }
    if (!rules_.check_same.empty()) {
        const ScratchFolder scratch;
        const std::string printed = scratch.path() + "/printed";
        const std::string command = fmt::format("exec >{}\n{}", jobfiles::shell_quote(printed), rules_.check_same);
        const process::TimedRun result = run_helper(command, side);
        if (!passes("failed --check-same, which ", result)) {
            return;
        }
        run.outputs.files[same_check_name] = process::checksum_of(printed);
        if (fs::is_empty(printed)) {
            run.fault = "failed --check-same, which printed nothing to compare";
            run.fault_output = last_lines(result.output);
        }
    }
}

JobRun JobRunner::run_once(const Variant& variant, Side side, bool is_traced) {
    require("--setup", rules_.setup, side);
    JobRun run;
    try {
        std::vector<std::string> patterns = rules_.outputs;
        std::transform(patterns.begin(), patterns.end(), patterns.begin(), [&](auto& text) { return relocate(text); });
        const process::WrittenFiles outputs(std::move(patterns), folder_);
        const std::string checks = rules_.check + '\n' + rules_.check_same;
        const process::WrittenFiles checked(
            copy_ == nullptr ? arguments_of(shell_words(checks)) : std::vector<std::string>(), folder_);
        run = launch(variant, side, is_traced);
        run.has_written_checked_file = !checked.collect(false).files.empty();
        audit(run, outputs, side);
    } catch (...) {
        if (!rules_.cleanup.empty()) {
            static_cast<void>(run_helper(rules_.cleanup, side));
        }
        throw;
    }
    if (run.fault.empty()) {
        require("--cleanup", rules_.cleanup, side);
    } else if (!rules_.cleanup.empty()) {
        // It may well miss the files of a run that failed, and that failure is the news.
        static_cast<void>(run_helper(rules_.cleanup, side));
    }
    return run;
}

JobRun JobRunner::run(const Variant& variant, Side side, bool is_traced) {
    const Stopwatch clock;
    if (copy_ != nullptr) {
        copy_->reset(variant.files);
        copy_->changed_originals();
    }
    JobRun run = run_once(variant, side, is_traced);
    if (const auto names = copy_ == nullptr ? std::vector<std::string>() : copy_->changed_originals(); !names.empty()) {
        run.warnings.push_back(fmt::format("{}{} changed outside the copy, in the job's real folder, during a run",
                                           names[0], names.size() > 1 ? " and others" : ""));
    }
    seconds_ += clock.seconds();
    ++runs_;
    return run.timed.was_suspended ? this->run(variant, side, is_traced) : run;
}

} // namespace iosage
