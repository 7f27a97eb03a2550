#include "tune/job_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/calendar.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/files.h"
#include "base/folders.h"
#include "base/input_guard.h"
#include "base/limits.h"
#include "base/paths.h"
#include "base/secrets.h"
#include "base/text.h"
#include "detect/file_use.h"
#include "diagnose/places.h"
#include "formats/iotrace/layouts.h"
#include "formats/source.h"
#include "support/jobfiles/commands.h"
#include "trace/launch/kernel_files.h"
#include "trace/launch/traced_run.h"
#include "tune/job_outputs.h"
#include "tune/refusals.h"

namespace iosage::tune {
namespace {

namespace fs = std::filesystem;

std::vector<std::vector<std::string>> simple_commands(const std::vector<std::string>& words) {
    if (words.size() != 3 || !words[0].ends_with("sh") || words[1] != "-c") {
        return {words};
    }
    std::vector<std::vector<std::string>> commands;
    for (const jobfiles::ScriptCommand& command : jobfiles::read_commands({"", words[2], jobfiles::Syntax::shell})) {
        std::vector<std::string> texts(command.words.size());
        std::ranges::transform(command.words, texts.begin(), &jobfiles::Word::text);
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
    return contains(word, "sbatch") || (is_script && contains(launch::read_kernel_file(path), "sbatch "));
}

process::Purpose purpose_of(const std::vector<std::string>& words, const fs::path& folder) {
    process::Purpose purpose = process::Purpose::job;
    for (const std::vector<std::string>& command : simple_commands(words)) {
        if (base_name(command[0]) == "sbatch") {
            return process::Purpose::batch_job;
        }
        if (std::ranges::any_of(command, [&](auto& word) { return mentions_sbatch(word, folder); })) {
            purpose = process::Purpose::submitter;
        }
    }
    return purpose;
}

std::string describe_failure(const process::TimedRun& run) {
    return run.timed_out ? "was stopped by the time-out" : "ended with " + run.termination.describe();
}

/// The counters of a traced run; or else none, and a warning that says why.
std::optional<Profile> counters_of(const launch::RunResult& traced, std::vector<std::string>& warnings) {
    const std::string failure = "the job could not be traced: ";
    if (traced.obstacle || traced.files.empty()) {
        warnings.push_back(failure +
                           (traced.obstacle ? traced.obstacle->what() : "iosage itself was started as a rank"));
        return std::nullopt;
    }
    try {
        iotrace::record_layouts(traced.files);
        diagnose::keep_places(traced.files, {});
        return formats::Source::open_parts(traced.files, "the traced run").read_profile(diagnosed_modules);
    } catch (const Error& error) {
        warnings.push_back(failure + error.cause());
        return std::nullopt;
    }
}

/// Renames the files below one folder as if they lay below another.
void move_files(Profile& profile, const std::string& from, const std::string& to) {
    NameTable moved;
    profile.names.for_each([&](RecordId id, std::string_view name) { moved.add(id, move_paths(name, from, to)); });
    profile.names = std::move(moved);
    for (auto& [id, name] : profile.final_names) {
        name = move_paths(name, from, to);
    }
    for (auto& [stack, seconds] : profile.stacks) {
        for (const auto& [file, part] : std::exchange(seconds, {})) {
            seconds[move_paths(file, from, to)] += part;
        }
    }
    profile.job.command = move_paths(profile.job.command, from, to);
}

} // namespace

std::vector<std::string> shell_words(const std::string& command) {
    return {"/bin/sh", "-c", command};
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
        kept.push_back(remove_secrets(line).text.substr(0, longest_line));
    }
    return join(kept, "\n");
}

JobRunner::JobRunner(RunRules rules, process::FolderCopy* copy)
    : rules_(std::move(rules)), copy_(copy), folder_(fs::current_path()) {
    if (copy_ != nullptr) {
        folder_ = lies_in(folder_, copy_->original()) ? relocate(folder_) : copy_->path();
        sandbox_ = std::make_unique<sandbox::Sandbox>(copy_->path(), rules_.exceptions);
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
        const bool leaves = word.starts_with("../") || !lies_in(fs::current_path().native(), copy_->original());
        word = relocate(leaves && contains(word, "/") && path_exists(word) &&
                                lies_in(fs::absolute(word).lexically_normal().native(), copy_->original())
                            ? fs::absolute(word).lexically_normal().native()
                            : word);
    }
    // Such as SLURM_SUBMIT_DIR, or the user's own name for an output folder.
    for (char** variable = environ; *variable != nullptr; ++variable) {
        const std::string name(*variable, std::strcspn(*variable, "="));
        const std::string value = environment_variable(name).value_or("");
        const std::string moved = relocate(value);
        // What the copy leaves out stays where it is.
        if (name != "HOME" && lies_in(moved, copy_->path()) && !contains(value, ":") &&
            (path_exists(moved) || !path_exists(value))) {
            start.environment[name] = moved;
        }
    }
    start.folder = start.environment["PWD"] = folder_;
    return start;
}

process::TimedRun JobRunner::run_program(ProgramStart start, process::Purpose purpose, std::optional<double> timeout,
                                         const std::string& scratch) const {
    if (!sandbox_) {
        return process::run_timed(std::move(start), purpose, timeout);
    }
    // A job that has been refused is of no use, but soon after the first file it often asks for the others.
    constexpr double grace_seconds = 3;
    std::optional<Stopwatch> since_refusal;
    return process::run_timed(sandbox_->guarded(std::move(start), scratch), purpose, timeout, [&] {
        if (!since_refusal && std::ranges::any_of(sandbox_->refused(), &sandbox::Refused::is_fatal)) {
            since_refusal.emplace();
        }
        return since_refusal && since_refusal->seconds() > grace_seconds;
    });
}

std::vector<process::Content> JobRunner::changed_job_files(const Variant& one, const Variant& other) const {
    std::vector<process::Content> contents;
    for (const auto& [own, others] : {std::pair(&one.files, &other.files), {&other.files, &one.files}}) {
        for (const auto& [name, version] : *own) {
            const auto twin = others->find(name);
            if (version.is_built) {
                continue;
            }
            if (version.text && (twin == others->end() || twin->second != version)) {
                contents.push_back(process::content_of_text(relocate(*version.text)));
            }
            if (const fs::path path = fs::path(copy_->original()) / name; twin == others->end() && is_file(path)) {
                contents.push_back(process::content_of(path));
            }
        }
    }
    return contents;
}

JobRunner::Build JobRunner::build(const process::Overlay& files, const std::string& command) {
    sandbox_->clear();
    copy_->reset(files);
    JobRun run;
    Build built;
    if (passes(
            run, "",
            run_helper(fmt::format("cd {} && {}", jobfiles::shell_quote(copy_->path()), command), Side::candidate))) {
        built.products = copy_->changes();
        std::erase_if(built.products, [](const auto& file) {
            return !file.second.text || !file.second.text->starts_with("\177ELF") || file.first.ends_with(".o");
        });
        std::ranges::for_each(built.products, [](auto& file) { file.second.is_built = true; });
    }
    built.fault = run.fault.empty() && built.products.empty() ? "made no program" : run.fault;
    built.output = run.fault_output;
    return built;
}

process::TimedRun JobRunner::run_tool(std::vector<std::string> words) const {
    return run_program({.words = std::move(words), .folder = copy_->path()}, process::Purpose::helper, {}, "");
}

process::TimedRun JobRunner::run_helper(const std::string& command, Side side, const std::string& scratch) const {
    return run_program(start_of(shell_words(command), side), process::Purpose::helper, rules_.timeout_seconds, scratch);
}

bool JobRunner::passes(JobRun& run, std::string_view subject, const process::TimedRun& result) const {
    Refusals refusals = sandbox_ ? weigh_refusals(sandbox_->take_refused(), result.is_success()) : Refusals();
    std::ranges::move(refusals.warnings, std::back_inserter(run.warnings));
    run.is_refused = !refusals.cause.empty();
    if (run.is_refused || !result.is_success()) {
        run.fault = fmt::format("{}{}", subject, run.is_refused ? refusals.cause : describe_failure(result));
        run.fault_output = run.is_refused ? "" : last_lines(result.output);
        run.advice = refusals.help;
    }
    return run.fault.empty();
}

void JobRunner::require(std::string_view option, const std::string& command, Side side) const {
    if (JobRun run; !command.empty() && !passes(run, "the command ", run_helper(command, side))) {
        const std::string advice = run.advice.empty() ? "it must succeed before or after every run" : run.advice;
        throw Error(ErrorKind::invalid, option, run.fault, std::string(trim(advice + '\n' + run.fault_output)));
    }
}

JobRun JobRunner::launch(const Variant& variant, Side side, bool is_traced) const {
    JobRun run;
    const std::optional<ScratchFolder> trace_folder =
        is_traced ? std::optional<ScratchFolder>(std::in_place) : std::nullopt;
    const auto timed = [&](ProgramStart start) {
        run.timed = run_program(std::move(start), purpose_of(variant.words, folder_),
                                variant.timeout_seconds ? variant.timeout_seconds : rules_.timeout_seconds,
                                trace_folder ? trace_folder->path() : "");
        return run.timed.termination;
    };
    if (!trace_folder) {
        timed(start_of(variant.words, side));
        return run;
    }
    const launch::RunResult traced =
        launch::run_traced({.launch = start_of(variant.words, side), .folder = trace_folder->path(), .run = timed});
    run.profile = counters_of(traced, run.warnings);
    if (!run.profile) {
        return run;
    }
    if (run.timed.is_batch_job) {
        run.profile->job.runtime_seconds = run.timed.seconds;
    }
    if (copy_ != nullptr) {
        move_files(*run.profile, copy_->path(), copy_->original());
    }
    for (const detect::FileUse& file : detect::join_files(*run.profile).files) {
        if (file.amounts[detect::Amount::bytes] > file.amounts[detect::Amount::bytes_written]) {
            note_input(std::string(file.name));
        }
    }
    std::ranges::for_each(rules_.reports, refuse_to_replace_input);
    return run;
}

void JobRunner::audit(JobRun& run, const process::WrittenFiles& outputs, const JobOutputs* all, Side side) const {
    if (!passes(run, "", run.timed)) {
        return;
    }
    if (all != nullptr) {
        all->collect(run);
    }
    if (run.timed.left_running > 0) {
        run.warnings.push_back(fmt::format(
            "the {} leaves processes running; they are ended, and their time is not counted", name_of(side)));
    }
    run.outputs = outputs.collect(!rules_.has_own_check());
    if (side == Side::candidate && !rules_.check.empty() &&
        !passes(run, "failed --check, which ", run_helper(rules_.check, side))) {
        return;
    }
    if (!rules_.check_same.empty()) {
        const ScratchFolder scratch;
        const std::string printed = scratch.path() + "/printed";
        const std::string command = fmt::format("exec >{}\n{}", jobfiles::shell_quote(printed), rules_.check_same);
        const process::TimedRun result = run_helper(command, side, scratch.path());
        if (!passes(run, "failed --check-same, which ", result)) {
            return;
        }
        run.outputs.files["what --check-same prints"] = process::checksum_of(printed);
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
        std::ranges::transform(patterns, patterns.begin(), [&](auto& text) { return relocate(text); });
        const process::WrittenFiles outputs(std::move(patterns), folder_);
        const std::string checks = rules_.check + '\n' + rules_.check_same;
        const process::WrittenFiles checked(
            copy_ == nullptr ? arguments_of(shell_words(checks)) : std::vector<std::string>(), folder_);
        const auto all =
            sandbox_ ? std::make_unique<JobOutputs>(*copy_, *sandbox_, folder_, rules_.ignored_outputs) : nullptr;
        run = launch(variant, side, is_traced);
        run.has_written_checked_file = !checked.collect(false).files.empty();
        audit(run, outputs, all.get(), side);
    } catch (...) {
        if (!rules_.cleanup.empty()) {
            static_cast<void>(run_helper(rules_.cleanup, side));
        }
        throw;
    }
    if (run.fault.empty()) {
        require("--cleanup", rules_.cleanup, side);
    } else if (!rules_.cleanup.empty()) {
        // It may well miss the files of a run that failed, and that failure is what to report.
        static_cast<void>(run_helper(rules_.cleanup, side));
    }
    return run;
}

JobRun JobRunner::run(const Variant& variant, Side side, bool is_traced) {
    const Stopwatch clock;
    if (sandbox_) {
        sandbox_->clear();
        copy_->reset(variant.files);
        copy_->changed_originals();
    }
    JobRun run = run_once(variant, side, is_traced);
    if (const auto names = copy_ == nullptr ? std::vector<std::string>() : copy_->changed_originals(); !names.empty()) {
        run.warnings.push_back(fmt::format("{}{} changed in the job's real folder during a run", names[0],
                                           names.size() > 1 ? " and others" : ""));
    }
    seconds_ += clock.seconds();
    ++runs_;
    return run.timed.was_suspended ? this->run(variant, side, is_traced) : run;
}

} // namespace iosage::tune
