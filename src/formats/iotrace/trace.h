#pragma once

#include <memory>

#include "base/text.h"
#include "core/events.h"
#include "formats/files.h"

/// The traces that `iosage run` records, one file per node.
namespace iosage::iotrace {

/// A file's name is RUN.NODE.iotrace, and a run's name has no dot.
inline bool has_file_name(std::string_view path) {
    return path.ends_with(".iotrace");
}

inline std::string_view run_of(std::string_view path) {
    const std::string_view name = base_name(path);
    return name.substr(0, name.find('.'));
}

bool looks_like_trace(std::string_view head);

/// Each process is a part. Of the files of several runs, those of the newest are read, with a warning.
std::unique_ptr<Trace> open_trace(const std::vector<formats::LazyFile>& files, std::string source);

/// What writing a trace has cost a shared file system: the most that one node has added.
struct TraceLoad {
    std::int64_t calls = 0;
    std::uint64_t bytes = 0;
};

/// Empty for a trace on a local disk.
std::optional<TraceLoad> load_of(const std::vector<std::string>& files);

} // namespace iosage::iotrace
