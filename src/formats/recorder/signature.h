#pragma once

#include <cstdint>
#include <string_view>

#include "core/events.h"
#include "formats/recorder/functions.h"

namespace iosage::recorder {

/// An offset as Recorder stores it: `per_rank * r + base`.
struct StoredOffset {
    std::int64_t base = unknown_offset;
    std::int64_t per_rank = 0;
    bool is_pattern = false;
};

/// What a call's arguments say. Its texts point into them.
struct Signature {
    const Function* function = nullptr;
    std::string_view path;
    std::string_view handle;
    std::int64_t thread = 0;
    std::int64_t size = 0;
    /// Of an MPI datatype; 0 if it is a derived one.
    std::int64_t type_bytes = 0;
    StoredOffset offset;
    /// 0 if the program made the call.
    std::uint8_t depth = 0;
    Whence whence = Whence::start;
    bool appends = false;
};

/// Every argument ends with one space, and may be empty. Those that make no sense count as absent.
Signature parse_signature(const Function& function, std::string_view arguments);

/// Empty if there are too few.
std::string_view argument_at(std::string_view arguments, int place);

} // namespace iosage::recorder
