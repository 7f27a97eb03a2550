#pragma once

#include <array>
#include <functional>

#include "core/events.h"

namespace iosage::exporting {

enum class DocumentKind : std::uint8_t { call, dstat, nvidia };
inline constexpr std::array<std::string_view, 3> document_kind_names{"tracer", "dstat", "nvidia"};

/// A call or a sample as a search index holds it. The views stay valid only while the sink runs.
struct Document {
    DocumentKind kind = DocumentKind::call;
    /// Unique within the trace, and the same each time that it is read. It needs no escaping in JSON.
    std::string_view id;
    /// One object on one line, with `session_name`.
    std::string_view json;
    /// "FILE:LINE" or the process, for messages.
    std::string_view origin;
};

/// Streams all of a trace's documents on the calling thread, in bounded memory, and returns the warnings.
/// What the sink throws stops the reading and is passed on.
std::vector<std::string> stream_documents(const Trace& trace, std::string_view session,
                                          const std::function<void(const Document&)>& sink);

} // namespace iosage::exporting
