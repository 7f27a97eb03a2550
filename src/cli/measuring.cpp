#include "cli/measuring.h"

#include <fmt/format.h>

#include <fstream>
#include <set>

#include "base/calendar.h"
#include "base/files.h"
#include "base/stop_signals.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/terminal.h"
#include "tune/report/report.h"

namespace iosage::cli {

namespace fs = std::filesystem;

tune::RunRules MeasureOptions::chosen_rules(const std::string& patch) const {
    tune::RunRules chosen = rules;
    chosen.reports = {output.path, plot, patch};
    return chosen;
}

void MeasureOptions::check_outputs(std::vector<std::string> more, const std::vector<std::string>& inputs) const {
    more.insert(more.end(), {output.path, plot, journal});
    std::set<fs::path> taken;
    for (const std::string& path : rules.outputs) {
        taken.insert(fs::absolute(path).lexically_normal());
    }
    for (const std::string& path : more) {
        if (path.empty() || path == "-") {
            continue;
        }
        protect_inputs(path, inputs, {});
        // A trace does not list the programs that ran among the files that were read.
        if (std::string start(2, ' ');
            is_executable(path) && std::ifstream(path).read(start.data(), 2) && (start == "#!" || start == "\177E")) {
            throw replaces_input(path);
        }
        if (!taken.insert(fs::absolute(path).lexically_normal()).second) {
            throw usage_error(fmt::format("{} is named for two things", path), "give each its own file");
        }
        check_writable(path);
    }
    if (!plot.empty() && fs::path(plot).has_extension() && !lower_case(plot).ends_with(".svg")) {
        throw usage_error("the plot is an SVG image", "end its name in .svg");
    }
}

double duration_option(std::string_view option, const std::string& text) {
    constexpr double longest = 1e8;
    const double seconds = parse_duration(text).value_or(0);
    if (seconds <= 0 || seconds > longest) {
        throw bad_value(option, text, "use seconds, or a time such as 10m or 1:30:00");
    }
    return seconds;
}

void add_measure_options(Command& command, MeasureOptions& options) {
    tune::Protocol& protocol = options.protocol;
    tune::RunRules& rules = options.rules;
    command.integer("--pairs", protocol.pairs, 1, 1000,
                    protocol.method == tune::Protocol::Method::fixed
                        ? fmt::format("Pairs of runs (default: {})", protocol.pairs)
                        : fmt::format("The most pairs of runs that confirm a gain (default: {})", protocol.pairs));
    command.integer("--warmup", protocol.warmups, 0, 1000,
                    fmt::format("Untimed runs of each side before those (default: {})", protocol.warmups));
    command.number("--confidence", "P", protocol.confidence, 0.5, 0.9999,
                   "The least coverage of the interval (default: 0.9)");
    command.integer("--seed", options.seed, 0, UINT32_MAX, "For the order within the pairs (default: a new one)");
    command.repeated("--check-output", "PATTERN", rules.outputs, "Files or folders that each run must write alike");
    command.option("--check", "COMMAND", rules.check, "Instead of checksums: must succeed after the changed job");
    command.option("--check-same", "COMMAND", rules.check_same, "Instead of checksums: must print the same after both");
    command.repeated("--ignore-output", "PATTERN", rules.ignored_outputs,
                     "Outputs that a change may alter, such as logs; - is what the job prints");
    command.repeated("--disposable", "PATH", rules.exceptions.disposable,
                     "Existing files or folders outside the copy that every run may overwrite or remove");
    command.repeated("--unguarded", "PROGRAM", rules.exceptions.unguarded,
                     "Run this program even where the guard cannot follow it");
    command.option("--setup", "COMMAND", rules.setup, "Run before each run, untimed");
    command.option("--cleanup", "COMMAND", rules.cleanup, "Run after each run and its checks, untimed");
    command.option(
        "--timeout", "TIME",
        [&rules](const std::string& text) { rules.timeout_seconds = duration_option("--timeout", text); },
        "End a run, with all its processes, after so long");
    command.flag("--no-trace", protocol.no_trace, "Do not trace the warm-up; the bytes moved stay unknown");
    command.option("--work-dir", "FOLDER", options.copy.parent,
                   "Put the copy of the job's folder here (default: beside it)");
    command.repeated("--exclude", "PATTERN", options.copy.excluded, "Leave these out of the copy");
    command.repeated("--link", "PATTERN", options.copy.linked,
                     "Link to these instead of copying; the job must only read them");
    command.option("--journal", "FILE", options.journal,
                   "Keep the measurements here (default: in the cache, until done)");
    command.flag("--restart", options.restart, "Discard the measurements of an interrupted run");
    command.option("--plot", "FILE", output_to(options.plot), "Also draw the pairs as an SVG image");
    add_output_options(command, options.output);
}

tune::Listener listener_on_terminal() {
    return {print_note, [](const std::string& warning) { print_warning("", warning); },
            [](std::span<const tune::Pair> done, std::size_t planned, double seconds_left) {
                print_note(
                    fmt::format("pair {}{}: {}{}", done.size(), planned == 0 ? "" : fmt::format(" of {}", planned),
                                tune::describe_pair(done.back()),
                                done.size() < planned ? fmt::format("; {} left", format_seconds(seconds_left)) : ""));
            }};
}

void announce(const process::FolderCopy& copy) {
    print_note(fmt::format("running in a copy of {} ({}){}", copy.original(), format_bytes(copy.bytes()),
                           copy.bytes() > GiB ? "; --exclude and --link make it smaller" : ""));
}

void with_journal(const MeasureOptions& options, const std::string& experiment, std::vector<std::string> inputs,
                  const std::function<void(tune::Journal&)>& work) {
    const bool is_named = !options.journal.empty();
    const std::string path = is_named ? options.journal
                                      : fmt::format("{}/{}{}.jsonl", usable_cache_folder("journals"), experiment,
                                                    options.seed ? fmt::format("-{}", *options.seed) : "");
    tune::Journal journal({path, experiment, options.seed, options.restart, std::move(inputs), !is_named});
    const auto pairs = [&] { return format_count(journal.pair_count(), "pair"); };
    if (!journal.is_empty()) {
        print_note(fmt::format("resuming from {}, which has {}; --restart would start over", path, pairs()));
    }
    try {
        work(journal);
    } catch (...) {
        if (journal.pair_count() > 0) {
            print_note(fmt::format("stopped with {} saved; the same command resumes", pairs()));
        } else if (!is_named) {
            remove_tree(path);
        }
        // A closed pipe shows as an error too, but ends a program quietly.
        stop_if_asked();
        throw;
    }
    if (!is_named) {
        remove_tree(path);
    }
}

} // namespace iosage::cli
