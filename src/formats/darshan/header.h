#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/inflate.h"
#include "base/input_file.h"
#include "core/module.h"

namespace iosage::darshan {

/// A range of the file, as stored.
struct Region {
    std::uint64_t offset = 0;
    std::uint64_t length = 0;
};

struct ModuleRegion {
    /// Empty for modules that hold no file I/O, and for unknown ones.
    std::optional<Module> module;
    /// Empty for unknown modules.
    std::string_view name;
    std::size_t slot = 0;
    std::uint32_t version = 0;
    bool partial = false;
    Region region;
};

struct Header {
    std::string format;
    bool swapped = false;
    /// From format 3.41 on, the header has more slots and the job's times have nanoseconds.
    bool is_long = false;
    /// Empty if the regions are not compressed.
    std::optional<Codec> codec;
    Region job;
    Region names;
    /// The slots that have data, or that lost all of it for lack of room.
    std::vector<ModuleRegion> modules;
};

/// True for the start of any log with Darshan's magic number, 2.x included.
bool has_magic(std::string_view head);

/// Throws if the format is unknown or the file is truncated. A region may still lie outside a whole file.
Header read_header(const InputFile& file);

bool lies_within(Region region, const InputFile& file);

} // namespace iosage::darshan
