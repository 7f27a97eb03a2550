#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/events.h"
#include "formats/recorder/sections.h"

namespace iosage::recorder {

/// A is Recorder 2.3, B is 2.4 and early 2.5, C is 2.5, D is 3.0, and E is the development line after it.
enum class Layout : std::uint8_t { a, b, c, d, e };

struct Header {
    Layout layout = Layout::a;
    /// Empty if the trace does not say.
    std::string version;
    std::int64_t ranks = 0;
    double start_time = 0;
    double tick_seconds = 0;
    bool has_compressed_timestamps = false;
    /// All ranks share one table of signatures, and equal grammars are stored once.
    bool is_merged = false;
    bool has_rank_patterns = false;
    bool has_offsets_from_first = false;
    std::vector<std::string> functions;

    /// Tables and grammars are compressed, and all timestamps are in one file.
    [[nodiscard]] bool has_blocks() const { return layout >= Layout::c; }
};

/// The layout is told from the content, since one version number has stood for two.
Header read_header(const Sections& sections);

/// Whether a folder has the files of Recorder 2.2 or older, which `read_header` refuses.
bool is_old_trace(const std::string& folder);

TraceInfo describe_trace(const Header& header, const std::string& source);

} // namespace iosage::recorder
