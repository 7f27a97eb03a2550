#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "core/file_family.h"
#include "formats/syscalls/trace.h"

namespace iosage::syscalls {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> files_of_run(const std::string& folder) {
    std::vector<std::string> paths;
    for (const char* name : {"dstat", "nvidia", "trace", "tracer"}) {
        std::ranges::move(files_in(fs::path(folder) / name), std::back_inserter(paths));
    }
    return paths;
}

bool is_empty(const std::string& path) {
    std::error_code ignored;
    return fs::file_size(path, ignored) == 0;
}

} // namespace

bool is_run_folder(const std::string& folder) {
    return std::ranges::any_of(files_of_run(folder), [](const std::string& path) {
        try {
            // A job that was killed may leave nothing but empty logs, under names such as PID_THREAD.
            const std::string_view name = base_name(path);
            return examine(formats::LazyFile(path)).kind != FileKind::other ||
                   (is_empty(path) && contains(name, "_") &&
                    name.find_first_not_of("0123456789_") == std::string::npos);
        } catch (const Error&) {
            return false;
        }
    });
}

std::unique_ptr<Trace> open_run(const std::string& folder) {
    std::vector<std::string> paths = files_of_run(folder);
    const auto is_log = [](const std::string& path) { return base_name(folder_of_path(path)).starts_with("trace"); };
    // A thread that made no call leaves an empty file too, so that counts only if all are.
    const bool has_logs = std::ranges::any_of(paths, is_log);
    std::erase_if(paths, is_empty);
    if (has_logs && std::ranges::none_of(paths, is_log)) {
        throw Error(ErrorKind::truncated, folder, "the tracer's files are empty",
                    "the job may have been killed before it could write them; run it again");
    }
    return open_files(std::vector<formats::LazyFile>(paths.begin(), paths.end()), folder);
}

/// JSON is one process's only under its id; by another name it is a whole trace.
bool is_part(const std::string& path) {
    const FileKind kind = examine(formats::LazyFile(path)).kind;
    return kind == FileKind::raw_calls || (kind == FileKind::json_calls && is_digit(base_name(path)[0]));
}

std::unique_ptr<Trace> open_files(const std::vector<formats::LazyFile>& given, std::string source) {
    std::vector<TraceFile> files;
    std::ranges::transform(given, std::back_inserter(files), examine);
    // A converter may have left its JSON beside the raw files, which are the better copy.
    for (const auto& [raw, converted] : {std::pair(FileKind::raw_calls, FileKind::json_calls),
                                         {FileKind::dstat, FileKind::json_dstat},
                                         {FileKind::nvidia, FileKind::json_nvidia}}) {
        if (std::ranges::count(files, raw, &TraceFile::kind) > 0) {
            std::erase_if(files, [kind = converted](const TraceFile& file) { return file.kind == kind; });
        }
    }
    return std::make_unique<SyscallTrace>(std::move(files), std::move(source));
}

} // namespace iosage::syscalls
