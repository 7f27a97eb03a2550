#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "advise/actions/fio_work.h"
#include "advise/actions/step.h"
#include "advise/recognition.h"
#include "base/text.h"
#include "base/units.h"
#include "support/jobfiles/fio.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {
namespace {

using jobfiles::FioJob;
using jobfiles::FioOption;
using jobfiles::FioPlace;
using jobfiles::FioRun;
using jobfiles::JobFile;
using jobfiles::ScriptCommand;
using jobfiles::Word;

/// The file at that path from `beside`, or else the only one of that name.
const JobFile* find_job_file(const JobFolder& folder, std::string_view name, const JobFile* beside) {
    const std::filesystem::path start = beside == nullptr ? "" : std::filesystem::path(beside->path).parent_path();
    if (const JobFile* file = folder.find((start / name).lexically_normal().string())) {
        return file;
    }
    const auto is_named = [&](const JobFile& file) { return base_name(file.path) == base_name(name); };
    return std::ranges::count_if(folder.files, is_named) == 1 ? &*std::ranges::find_if(folder.files, is_named)
                                                              : nullptr;
}

FioRun run_of(const JobFolder& folder, std::vector<Word> words, const JobFile* script, const ScriptCommand* command) {
    std::map<std::string, std::optional<std::string>, std::less<>> variables;
    const auto find_variable = [&](std::string_view name) {
        const auto [entry, is_new] = variables.try_emplace(std::string(name));
        if (is_new && command != nullptr) {
            entry->second = jobfiles::certain_value(*script, name, *command);
        }
        return entry->second;
    };
    const auto find_file = [&](std::string_view name, const JobFile* includer) {
        return find_job_file(folder, name, includer != nullptr ? includer : script);
    };
    return jobfiles::read_fio_run({std::move(words), script, find_file, find_variable});
}

FioRun run_in_script(const JobFolder& folder, const JobFile& script, const ScriptCommand& command,
                     std::size_t program) {
    std::vector<Word> words;
    for (const Word& word : std::span(command.words).subspan(program + 1)) {
        const std::string text = jobfiles::expand_word(script, command, word.text);
        if (!word.text.starts_with('$') || !contains(text, " ")) {
            words.push_back({text, word.begin, word.end});
            continue;
        }
        for (const std::string_view part : split_words(text)) {
            words.push_back({std::string(part), 0, 0});
        }
    }
    return run_of(folder, std::move(words), &script, &command);
}

FioRun logged_run(const Task& task) {
    const JobSetup& setup = task.setup();
    const std::optional<Launch>& launch = setup.launch;
    const bool is_in_script = launch && launch->program_word;
    if (is_in_script) {
        FioRun run = run_in_script(setup.folder, *launch->script, launch->command(), launch->program_word.value_or(0));
        if (!run.is_incomplete) {
            return run;
        }
    }
    // The log knows what the script's variables held.
    std::vector<Word> words;
    for (std::size_t at = 1; at < setup.words.size(); ++at) {
        words.push_back({setup.words[at], 0, 0});
    }
    FioRun run = run_of(setup.folder, words, is_in_script ? launch->script : nullptr,
                        is_in_script ? &launch->command() : nullptr);
    const std::vector<SettingsFile> files = settings_files(task.stack, setup);
    const bool has_one = files.size() == 1 || (files.size() > 1 && files[0].likelihood > files[1].likelihood);
    if (run.jobs.empty() && !is_in_script && has_one) {
        // The job file has been renamed since.
        run = run_of(setup.folder, {{files[0].file->path, 0, 0}}, nullptr, nullptr);
    }
    return run;
}

/// The logged run first, and then those of the scripts' other fio commands, which may share its job files.
std::vector<FioRun> find_fio_runs(const Task& task) {
    const JobSetup& setup = task.setup();
    std::vector<FioRun> runs{logged_run(task)};
    const std::vector<std::string> fio{"fio"};
    for (const JobFile& script : setup.folder.files) {
        if (script.syntax != jobfiles::Syntax::shell || !contains(lower_case(script.text), fio[0])) {
            continue;
        }
        for (const ScriptCommand& command : jobfiles::read_commands(script)) {
            if (const auto program =
                    setup.is_launch(script, command) ? std::nullopt : find_program(script, command, fio)) {
                runs.push_back(run_in_script(setup.folder, script, command, *program));
            }
        }
    }
    return runs;
}

/// What an action comes to for one job.
struct JobChange {
    const FioJob* job = nullptr;
    /// The options that make the job's present value.
    std::vector<const FioOption*> options;
    /// Empty if the job stays as it is.
    std::string value;
    /// Why it stays, though it may need the change.
    std::string doubt;
    bool is_made = false;
};

std::string spelled_size(std::uint64_t bytes) {
    if (bytes % MiB == 0) {
        return fmt::format("{}m", bytes / MiB);
    }
    return bytes % KiB == 0 ? fmt::format("{}k", bytes / KiB) : std::to_string(bytes);
}

/// Checksums are laid out by the block, and with exitall one job's speed decides how far the others get.
std::string doubt_about(const FioRun& run) {
    for (const FioJob& job : run.jobs) {
        for (const char* option : {"verify", "verify_pattern", "exitall"}) {
            if (is_on(job, option)) {
                return fmt::format("shares its run with {}", option);
            }
        }
    }
    return "";
}

void change_blocks(const Task& task, JobChange& change) {
    const FioJob& job = *change.job;
    const FioWork work = fio_work(job, task.facts);
    const auto most = static_cast<std::uint64_t>(parse_bytes(task.value()).value_or(0));
    change.options = block_options(job);
    change.is_made = work.smallest_block >= most;
    if (change.is_made) {
        change.doubt.clear();
    } else if (!work.doubt.empty()) {
        change.doubt = work.doubt;
    } else if (work.pattern.ends_with("write") && (is_on(job, "fsync") || is_on(job, "fdatasync"))) {
        change.doubt = "counts its syncs in blocks";
    } else if (work.unit == 0) {
        change.doubt = "does not give the size of its files";
    } else if (const std::uint64_t block = largest_fitting_block(job, work, most); block > 0) {
        change.value = spelled_size(block);
    }
}

/// rw is the direction as well as the order, so only the random form of the wanted value gives way to it.
void change_order(const Task& task, JobChange& change) {
    const FioWork work = fio_work(*change.job, task.facts);
    change.is_made = work.pattern == task.value();
    if (!work.pattern.starts_with("rand" + task.value())) {
        change.doubt.clear();
    } else if (work.doubt.empty()) {
        change.value = task.value();
    } else {
        change.doubt = work.doubt;
    }
}

/// Only the jobs that sync as they go are concerned. "fsync" stands for fdatasync too.
void change_syncs(const Task& task, JobChange& change) {
    const FioJob& job = *change.job;
    const FioOption* pattern = job.find("rw");
    const bool only_reads = pattern == nullptr || pattern->value == "read" || pattern->value == "randread";
    const bool syncs = !only_reads && (is_on(job, "fsync") || is_on(job, "fdatasync"));
    if (task.action.key == "fsync" && is_on(job, "fdatasync")) {
        change.options.push_back(job.find("fdatasync"));
    }
    change.is_made = !change.options.empty() && std::ranges::all_of(change.options, [&](const FioOption* one) {
        return one->value == task.value();
    });
    change.value = syncs && !change.is_made ? task.value() : "";
    change.doubt = syncs && job.find("include") != nullptr ? "includes a file that was not supplied" : "";
}

JobChange change_of(const Task& task, const FioJob& job, const FioRun& run, const std::string& doubt) {
    JobChange change{.job = &job, .doubt = doubt};
    if (const FioOption* option = job.find(task.action.key)) {
        change.options = {option};
    }
    if (task.action.key == "bs") {
        change_blocks(task, change);
    } else if (task.action.key == "rw") {
        change_order(task, change);
    } else {
        change_syncs(task, change);
    }
    const bool is_parameter = std::ranges::any_of(change.options, &FioOption::is_parameter);
    if (!change.value.empty() && (run.is_incomplete || is_parameter || job.end.file == nullptr)) {
        change.doubt = "takes options from where they cannot be read or edited";
    }
    change.value = change.doubt.empty() ? change.value : "";
    return change;
}

/// The one value that all the jobs which share a place need there; empty if they differ.
class Agreement {
public:
    void add(const FioPlace& place, const std::string& value) {
        std::string& agreed = values_.try_emplace(place, value).first->second;
        agreed = agreed == value ? value : "";
    }
    [[nodiscard]] const std::string& at(const FioPlace& place) const { return values_.at(place); }

private:
    std::map<FioPlace, std::string> values_;
};

/// Several commands may run one section with different defaults. It changes only if the logged one runs it, and
/// all of them need the same.
std::vector<JobChange> changes_of(const Task& task, const std::vector<FioRun>& runs) {
    std::vector<JobChange> changes;
    std::set<FioPlace> logged;
    Agreement sections;
    for (const FioRun& run : runs) {
        const std::string doubt = doubt_about(run);
        for (const FioJob& job : run.jobs) {
            changes.push_back(change_of(task, job, run, doubt));
            sections.add(job.end, changes.back().value);
            if (&run == runs.data() && job.runs) {
                logged.insert(job.end);
            }
        }
    }
    for (JobChange& change : changes) {
        if (!change.value.empty() && (!logged.contains(change.job->end) || sections.at(change.job->end).empty())) {
            change.value.clear();
            change.doubt = "is also run by a command that needs another value";
        }
    }
    return changes;
}

jobfiles::TextEdit rewrite(const FioOption& option, const std::string& key, const std::string& value) {
    std::string lead = option.lead;
    if (key == "bs" && option.name != key) {
        const std::size_t begin = lead.find_first_not_of('-');
        lead.replace(begin, lead.find_first_of(" \t=") - begin, key);
    }
    return {option.place.begin, option.place.end, lead + value};
}

/// An inherited bsrange, bssplit or fdatasync is overridden only by the same option.
std::vector<jobfiles::TextEdit> outrank(const JobChange& change, const std::string& key) {
    const FioJob& job = *change.job;
    if (key == "bs" && job.find("bssplit") != nullptr) {
        return {append_fio_option(job, "bssplit", change.value + "/100")};
    }
    if (key == "bs" && job.find("bsrange") != nullptr) {
        return {append_fio_option(job, "bsrange", change.value + "-" + change.value)};
    }
    std::vector edits{append_fio_option(job, key, change.value)};
    if (key == "fsync" && is_on(job, "fdatasync")) {
        edits.push_back(append_fio_option(job, "fdatasync", change.value));
    }
    return edits;
}

/// An option is changed where it stands if every job that inherits it needs that. Otherwise the job gets its own.
void add_edits(Step& step, const std::vector<JobChange>& changes) {
    Agreement options;
    for (const JobChange& change : changes) {
        for (const FioOption* option : change.options) {
            options.add(option->place, option->place.file == nullptr || option->is_shared ? "" : change.value);
        }
    }
    // By file, old value and new value.
    std::map<std::tuple<const jobfiles::JobFile*, std::string, std::string>, std::vector<jobfiles::TextEdit>> edits;
    std::set<FioPlace> done;
    const auto is_agreed = [&](const FioOption* option) { return !options.at(option->place).empty(); };
    for (const JobChange& change : changes) {
        if (change.value.empty()) {
            continue;
        }
        if (change.options.empty() || !std::ranges::all_of(change.options, is_agreed)) {
            if (done.insert(change.job->end).second) {
                std::ranges::move(outrank(change, step.loose.key),
                                  std::back_inserter(edits[{change.job->end.file, "", change.value}]));
            }
            continue;
        }
        for (const FioOption* option : change.options) {
            if (done.insert(option->place).second) {
                edits[{option->place.file, option->value, change.value}].push_back(
                    rewrite(*option, step.loose.key, change.value));
            }
        }
    }
    for (auto& [what, bytes] : edits) {
        step.loose.value = get<2>(what);
        add_edit(step, *get<0>(what), get<1>(what), std::move(bytes));
    }
}

} // namespace

Step plan_fio(const Task& task) {
    const std::string& key = task.action.key;
    const std::string instead = key == "rw" ? fmt::format("   # only in place of rw=rand{}", task.value()) : "";
    Step step = task.judge(std::nullopt, fmt::format("{}={}{}", key, task.value(), instead));
    const std::vector<FioRun> runs = find_fio_runs(task);
    if (runs[0].jobs.empty()) {
        return step;
    }
    const std::vector<JobChange> changes = changes_of(task, runs);
    step.state = Step::State::absent;
    for (const JobChange& change : std::span(changes).first(runs[0].jobs.size())) {
        const FioPlace place = change.options.empty() ? FioPlace() : change.options.back()->place;
        if (!change.job->runs) {
            continue;
        }
        if (!change.value.empty() || !change.doubt.empty()) {
            step.state = Step::State::needed;
        } else if (change.is_made && place.file != nullptr && step.state == Step::State::absent) {
            step.state = Step::State::set_already;
            step.file = place.file->path;
            step.line = jobfiles::line_at(place.file->text, place.begin);
            step.present = fmt::format("{} = {}", change.options.back()->name, change.options.back()->value);
        }
        if (!change.doubt.empty() && step.cautions.empty()) {
            step.cautions.push_back(fmt::format("The job {} {}, so it is not edited: its work might not stay the same.",
                                                change.job->name, change.doubt));
        }
    }
    add_edits(step, changes);
    return step;
}

} // namespace iosage::advise
