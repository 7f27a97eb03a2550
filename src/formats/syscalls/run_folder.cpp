#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "formats/syscalls/trace.h"

namespace iosage::syscalls {
namespace {

namespace fs = std::filesystem;

/// A thread that made no call leaves an empty file.
std::vector<std::string> files_of_run(const std::string& folder) {
    std::vector<std::string> paths;
    for (const char* name : {"tracer", "trace", "dstat", "nvidia"}) {
        std::error_code ignored;
        for (const fs::directory_entry& entry : fs::directory_iterator(fs::path(folder) / name, ignored)) {
            if (!entry.path().filename().native().starts_with('.') && entry.is_regular_file(ignored) &&
                entry.file_size(ignored) > 0) {
                paths.push_back(entry.path());
            }
        }
    }
    std::ranges::sort(paths);
    return paths;
}

} // namespace

bool is_run_folder(const std::string& folder) {
    return std::ranges::any_of(files_of_run(folder), [](const std::string& path) {
        try {
            return examine(path).kind != FileKind::other;
        } catch (const Error&) {
            return false;
        }
    });
}

std::unique_ptr<Trace> open_run(const std::string& folder) {
    return open_files(files_of_run(folder), folder);
}

std::unique_ptr<Trace> open_files(const std::vector<std::string>& paths, std::string source) {
    std::vector<TraceFile> files;
    std::ranges::transform(paths, std::back_inserter(files), examine);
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

std::unique_ptr<Trace> open_file(InputFile file, FileKind kind) {
    std::string name = file.name();
    std::vector<TraceFile> files{{name, kind, std::make_shared<InputFile>(std::move(file))}};
    return std::make_unique<SyscallTrace>(std::move(files), std::move(name));
}

} // namespace iosage::syscalls
