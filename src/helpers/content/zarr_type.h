#pragma once

#include <optional>
#include <string>

#include "helpers/content/json.h"

namespace iosage::content {

/// The data type of a zarr array.
struct ZarrType {
    /// NumPy's name without "<" or "|", such as "f8", ">i4" or "M8[1ns]"; or "vlen-utf8" or "vlen-bytes".
    std::string name;
    /// NumPy's letter for its kind.
    char kind = 'O';
    /// 0 if elements vary in length.
    std::size_t size = 0;

    /// The length of the parts whose bytes a big-endian chunk has in reverse.
    [[nodiscard]] std::size_t word_size() const;
};

ZarrType zarr2_type(const Json& metadata);
ZarrType zarr3_type(const Json& metadata);

/// The bytes of an element that is not stored, little-endian. Empty if no stored element can equal it.
std::optional<std::string> fill_bytes(const ZarrType& type, const Json& fill);

} // namespace iosage::content
