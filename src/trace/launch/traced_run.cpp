#include "trace/launch/traced_run.h"

#include <fmt/format.h>
#include <sys/stat.h>

#include <filesystem>
#include <thread>

#include "base/environment.h"
#include "base/folders.h"
#include "base/output_file.h"
#include "base/parts.h"
#include "base/text.h"
#include "trace/launch/kernel_files.h"
#include "trace/launch/node_pool.h"
#include "trace/launch/node_sampler.h"
#include "trace/preload/executable.h"
#include "trace/preload/kernel.h"
#include "trace/preload/launcher.h"

namespace iosage::launch {
namespace {

namespace fs = std::filesystem;

constexpr const char* library_name = "libiosage_trace.so";

std::string field(std::string_view key, const auto& value) {
    return fmt::format("{}={}{}", key, value, '\0');
}

std::string extended(const std::string& variable, const std::string& more, bool first = false) {
    const auto before = environment_variable(variable);
    if (!before) {
        return more;
    }
    return first ? fmt::format("{}:{}", more, *before) : fmt::format("{}:{}", *before, more);
}

/// The bytes that the calls may take, where that is less than their share of the disk.
std::int64_t budget_of(const RunRequest& request) {
    // A home often has a quota, which the free space of its file system does not show.
    constexpr std::int64_t budget_at_home = std::int64_t{256} << 20;
    const std::int64_t chosen = trace::budget_in_environment();
    if (const std::string text = environment_variable(trace::budget_variable).value_or("");
        chosen == INT64_MAX && !text.empty()) {
        throw Error(ErrorKind::invalid, trace::budget_variable, fmt::format("\"{}\" is no number of bytes", text),
                    "write it in digits only, as 1000000000, or unset it");
    }
    return chosen == INT64_MAX && request.folder.empty() ? budget_at_home : chosen;
}

ProgramStart with_tracer(const RunRequest& request, const fs::path& library, const std::string& prefix) {
    std::map<std::string, std::string> variables{{trace::trace_variable, prefix}};
    // The loader splits LD_PRELOAD at blanks, and has no way to quote one.
    const bool has_blank = contains(library.native(), " ");
    if (has_blank) {
        variables["LD_LIBRARY_PATH"] = extended("LD_LIBRARY_PATH", library.parent_path());
    }
    // Coming first, it sees the calls as the program makes them.
    if (!contains(environment_variable("LD_PRELOAD").value_or(""), library_name)) {
        variables["LD_PRELOAD"] = extended("LD_PRELOAD", has_blank ? library.filename() : library, true);
    }
    // A program built with AddressSanitizer would refuse to start behind another library.
    variables["ASAN_OPTIONS"] = extended("ASAN_OPTIONS", "verify_asan_link_order=0");
    if (request.no_stacks) {
        variables[trace::no_stacks_variable] = "1";
    }
    if (const std::int64_t budget = budget_of(request); budget != INT64_MAX) {
        variables[trace::budget_variable] = std::to_string(budget);
    }
    ProgramStart launch = request.launch;
    launch.environment.merge(variables);
    return launch;
}

/// Our part in this node's trace, from before the command starts until after it ends.
class Recording {
public:
    /// Throws if the trace cannot be written.
    Recording(const std::string& prefix, const std::vector<std::string>& command, const std::optional<RankPlace>& place,
              std::int64_t budget)
        : node_(trace::trace_of_this_node(prefix), budget), trace_(node_.get()->trace) {
        constexpr std::size_t longest_command = 4000;
        trace::Text<200> node;
        std::string fields(trace::describe_node(node).view());
        if (!place || place->rank == 0) {
            mounts_ = mount_lines();
            fields += field("command", join(command, " ").substr(0, longest_command)) + field("mounts", mounts_) +
                      field("home", environment_variable("HOME").value_or(""));
        }
        if (const char* ranks = trace::launcher_place().ranks; !place && ranks != nullptr) {
            fields += field("inherited_ranks", ranks);
        }
        if (const auto job = scheduler_job()) {
            fields += field("job", *job);
        }
        if (const int failure = append(iotrace::FrameKind::run, fields); failure != 0) {
            throw system_error(trace_.path.view(), "write", failure);
        }
        if (const char* obstacle = trace::examine_program(command[0].c_str(), true).obstacle) {
            append(iotrace::FrameKind::note, field("kind", obstacle) + field("subject", command[0]));
        }
        if (node_.is_new()) {
            salvage_abandoned_pools();
            append_sample(trace_, read_node());
            start_keeper();
        }
    }

    void finish(Termination termination, bool is_alone) {
        node_.save();
        // Helpers such as Python's resource tracker end just after their program.
        for (int waits = 0; is_alone && waits < 150 && node_.has_lanes_in_use(); ++waits) {
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
            node_.save();
        }
        std::string fields = field("status", termination.status) + field("signal", termination.signal);
        // A file system may have been mounted on its first use.
        if (const std::string mounts = mounts_.empty() ? "" : mount_lines(); mounts != mounts_) {
            fields += field("mounts", mounts);
        }
        append(iotrace::FrameKind::run, fields);
        node_.wait_for_samples();
        node_.get()->note_losses(trace::append_directly);
        node_.get()->note_load(trace::append_directly);
        if (node_.is_new()) {
            append_sample(trace_, read_node());
        }
        trace_.flush();
    }
    void discard() const { ::unlink(trace_.path.c_str()); }

private:
    int append(iotrace::FrameKind kind, std::string_view fields) {
        return trace_.append_fields(kind, ::getpid(), fields);
    }

    /// In a session of its own, so that it outlives a kill of our process group.
    void start_keeper() const {
        const auto detach = [this] {
            if (const pid_t keeper = ::setsid() < 0 ? -1 : ::fork(); keeper != 0) {
                node_.get()->keeper = keeper;
                ::_exit(0);
            }
        };
        try {
            ChildProcess({{component_path("iosage-node"), trace_.path.c_str()}, {{"LD_PRELOAD", ""}}, -1, detach})
                .wait();
        } catch (const Error&) {
            // The processes then save their own lanes, and only the node's load is lost.
            node_.get()->has_keeper = false;
        }
    }

    NodePool node_;
    trace::TraceFile& trace_;
    std::string mounts_;
};

/// A folder that is there keeps its mode.
std::string make_folder(const std::string& path) {
    std::error_code failure;
    make_private_folders(path);
    fs::create_directories(path, failure);
    if (failure) {
        throw system_error(path, "make the folder", failure.value());
    }
    return path;
}

std::vector<std::string> files_of(const std::string& folder, const std::string& run) {
    std::vector<std::string> files;
    for (const FolderEntry& entry : list_folder(folder)) {
        if (entry.name().starts_with(run + '.') && entry.name().ends_with(iotrace::file_extension)) {
            files.push_back(entry.path);
        }
    }
    return files;
}

} // namespace

RunResult run_traced(const RunRequest& request) {
    const fs::path library = component_path(library_name);
    if (!path_exists(library)) {
        throw Error(ErrorKind::not_found, library.native(), "the tracer is not installed",
                    how_to_get(InstalledPart::tracer));
    }
    const std::int64_t budget = budget_of(request);
    const std::vector<std::string>& command = request.launch.words;
    const std::optional<RankPlace> place = place_among_ranks(command);
    RunResult result{.place = place};
    std::optional<RunName> name;
    std::optional<Recording> recording;
    std::string prefix;
    try {
        const bool is_default = request.folder.empty();
        const std::string cache = cache_folder("traces");
        const std::string base = is_default ? (cache.empty() ? "iosage-traces" : cache) : request.folder;
        name.emplace(make_folder(base), command.at(0), place);
        result.folder = is_default ? make_folder(base + '/' + name->text()) : base;
        prefix = fs::absolute(result.folder) / name->text();
        recording.emplace(prefix, command, place, budget);
    } catch (const Error& error) {
        // A job that has waited for days in a queue must not fail over its trace.
        result.obstacle = error;
        // A full disk leaves the start of a trace. Among ranks it is shared, and another may have had room.
        if (!place && !prefix.empty()) {
            ::unlink(trace::trace_of_this_node(prefix).c_str());
            ::rmdir(request.folder.empty() ? result.folder.c_str() : "");
        }
        result.termination = request.run(request.launch);
        return result;
    }
    try {
        result.termination = request.run(with_tracer(request, library, prefix));
    } catch (...) {
        recording->discard();
        ::rmdir(request.folder.empty() ? result.folder.c_str() : "");
        throw;
    }
    recording->finish(result.termination, !place);
    if (name->finish()) {
        result.files = files_of(result.folder, name->text());
    }
    return result;
}

} // namespace iosage::launch
