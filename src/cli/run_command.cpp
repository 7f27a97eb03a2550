#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>

#include "base/environment.h"
#include "base/files.h"
#include "base/input_guard.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/diagnose_command.h"
#include "cli/terminal.h"
#include "diagnose/places.h"
#include "formats/iotrace/layouts.h"
#include "formats/iotrace/trace.h"
#include "support/jobfiles/commands.h"
#include "trace/launch/kernel_files.h"
#include "trace/launch/supervisor.h"
#include "trace/launch/traced_run.h"
#include "tune/process/file_stamp.h"

namespace iosage::cli {
namespace {

namespace fs = std::filesystem;

/// All that could be a path: each word, and its pieces as in `if=data` and `sh -c 'sort <data'`.
std::vector<std::string> paths_in(const std::vector<std::string>& words) {
    std::vector<std::string> paths = words;
    for (std::string word : words) {
        std::ranges::replace_if(word, [](char c) { return contains("=,:;<>|&()\"'", {&c, 1}); }, ' ');
        for (const std::string_view piece : split_words(word)) {
            paths.emplace_back(piece);
        }
    }
    if (!contains(words[0], "/")) {
        const std::string folders = environment_variable("PATH").value_or("");
        for (const std::string_view folder : split(folders, ':')) {
            paths.push_back(fs::path(folder) / words[0]);
        }
    }
    return paths;
}

/// Files that were only looked at, as by `ls`, do not count.
void note_used_files(const Trace& trace) {
    Catalogue catalogue;
    std::vector<bool> is_noted;
    const auto note = [&](std::span<const Event> events) {
        for (const Event& event : events) {
            is_noted.resize(std::max<std::size_t>(is_noted.size(), event.file + 1));
            if (is_noted[event.file] || event.failed) {
                continue;
            }
            if (const Operation operation = catalogue.call(event.call).operation;
                is_transfer(operation) || operation == Operation::open || operation == Operation::map) {
                is_noted[event.file] = true;
                note_input(catalogue.file(event.file));
            }
        }
    };
    for (std::size_t part = 0; part < trace.part_count(); ++part) {
        trace.read_part(part, catalogue, note);
    }
}

/// A trace has only the names of its programs, and none of those that cannot be traced.
bool was_run(const std::string& path, const Trace& trace) {
    std::error_code ignored;
    const std::string name = fs::weakly_canonical(path, ignored).filename();
    return is_executable(path) &&
           (trace.info().lacks_programs || std::ranges::any_of(trace.processes(), [&](const ProcessLifetime& lifetime) {
                return contains(lifetime.command, name) || contains(lifetime.program, name);
            }));
}

/// Keeps the report and the patch of `iosage run` from replacing a file of the traced command.
class RunOutputs {
public:
    /// Throws if an output is the command's program, its standard input, or a file that its words name.
    RunOutputs(DiagnoseOptions& options, const std::vector<std::string>& words) {
        note_input("-");
        for (const std::string& path : paths_in(words)) {
            note_input(path);
        }
        for (std::string* path : {&options.output.path, &options.advice.patch}) {
            std::error_code ignored;
            if (path->empty() || *path == "-" || *path == "/dev/stdout" || *path == "/dev/stderr" ||
                fs::is_other(*path, ignored)) {
                continue;
            }
            refuse_to_replace_input(*path);
            outputs_.push_back({path, process::FileStamp::of(*path)});
        }
    }

    /// After the run: gives another name to an output that the command has turned out to read, run or write.
    void avoid_files_of(const formats::InputList& trace) {
        std::optional<formats::Source> source;
        for (const auto& [path, before] : outputs_) {
            // This shows even what the tracer cannot see.
            const bool is_written = process::FileStamp::of(*path) != before;
            if (before && !is_written && !source) {
                note_used_files(*source.emplace(trace.open(0)).trace());
            }
            if (is_written || (before && (is_input(*path) || was_run(*path, *source->trace())))) {
                const std::string other = unused_name_beside(*path);
                print_note(fmt::format("note: the command used {}, so that stays as it is; writing {}", *path, other));
                *path = other;
            }
        }
    }

private:
    struct Output {
        std::string* path;
        std::optional<process::FileStamp> before;
    };

    std::vector<Output> outputs_;
};

struct RunOptions {
    launch::RunRequest request;
    DiagnoseOptions diagnose;
};

void report(const RunOptions& options, const Settings& settings, RunOutputs& outputs, const launch::RunResult& result) {
    const std::string folder = jobfiles::shell_quote(result.folder);
    if (result.obstacle) {
        print_error(*result.obstacle);
        print_note("note: the command ran untraced; name another folder with --trace-dir");
    } else if (!result.files.empty()) {
        iotrace::record_layouts(result.files, settings.threads.value_or(0));
        if (!options.request.no_stacks) {
            diagnose::keep_places(result.files, KnowledgeFiles(settings.knowledge.value_or("")));
        }
        formats::InputList inputs{{result.folder}, {}, false, {{result.folder, result.files}}};
        outputs.avoid_files_of(inputs);
        diagnose_inputs(options.diagnose, settings, std::move(inputs));
        print_note("");
        if (const auto load = iotrace::load_of(result.files)) {
            print_note(fmt::format("Tracing added about {} and {} a node to the shared file system's work.",
                                   format_count(load->calls, "call"), format_bytes(static_cast<double>(load->bytes))));
        }
        print_note(fmt::format("The trace is kept. For more: iosage explore {}", folder));
    } else if (result.place && result.place->rank == 0) {
        const Job here{.mounts = MountTable(launch::mount_lines())};
        if (std::error_code ignored;
            result.place->spans_nodes &&
            FileSystems(here).of(fs::canonical(result.folder, ignored).native()).kind == StorageKind::local) {
            print_note(fmt::format("note: each node has a {} of its own, so no rank can print a diagnosis; give "
                                   "--trace-dir a folder that all nodes share. For this node's ranks: iosage {}",
                                   folder, folder));
        } else {
            print_note(fmt::format("note: the last rank to finish prints the diagnosis; so does: iosage {}", folder));
        }
    }
}

ExitStatus run_main(RunOptions options) {
    if (options.request.launch.words.empty()) {
        throw usage_error("no command was given", "write it after two dashes: iosage run -- ./program arguments");
    }
    std::string& output = options.diagnose.output.path;
    if (output.empty()) {
        output = ::fcntl(STDERR_FILENO, F_GETFD) < 0 ? "/dev/null" : "/dev/stderr";
    }
    const Settings settings = resolve_settings(options.diagnose.settings);
    RunOutputs outputs(options.diagnose, options.request.launch.words);
    check_options(options.diagnose, settings);
    launch::RunResult result;
    try {
        result = launch::run_traced(options.request);
    } catch (const Error& error) {
        print_error(error);
        return static_cast<ExitStatus>(error.kind() == ErrorKind::not_found ? launch::not_found : launch::cannot_run);
    }
    // The exit status must be the command's even if nobody reads the report.
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    try {
        report(options, settings, outputs, result);
    } catch (...) {
        print_error(formats::current_input_error(result.folder));
    }
    return static_cast<ExitStatus>(launch::pass_on(result.termination));
}

} // namespace

Action declare_run(Command& command) {
    const auto options = std::make_shared<RunOptions>();
    DiagnoseOptions& diagnose = options->diagnose;
    command.program(options->request.launch.words);
    command.option("--trace-dir", "FOLDER", options->request.folder,
                   "Keep the trace here, where all nodes can write (default: below ~/.cache/iosage/traces)");
    command.flag("--no-stacks", options->request.no_stacks, "Do not sample call stacks");
    add_output_options(command, diagnose.output,
                       {render::Format::text, render::Format::json, render::Format::markdown, render::Format::html},
                       "standard error");
    add_advice_options(command, diagnose.advice, diagnose.settings);
    add_detector_options(command, diagnose.settings, diagnose.detector);
    add_threads_option(command, diagnose.settings);
    command.examples(R"(  iosage run -- ./simulation input.txt
  iosage run -- mpirun -n 64 ./simulation               around the launcher
  srun iosage run --trace-dir $SCRATCH/t -- ./simulation   or inside it
  iosage run -o report.html -- python train.py

The exit status is the command's.)");
    return [options] { return run_main(*options); };
}

} // namespace iosage::cli
