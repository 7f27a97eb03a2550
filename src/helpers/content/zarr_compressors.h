#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/units.h"

namespace iosage::content {

/// A chunk is decoded in memory. Blosc cannot hold a larger one either.
inline constexpr std::uint64_t largest_chunk_bytes = 2 * GiB;
void check_chunk_size(std::uint64_t bytes);

/// Undoes a codec from bytes to bytes. The result lies in `encoded` or in `storage`, which is empty before.
using Decompressor = std::function<std::string_view(std::string_view encoded, Buffer& storage)>;

/// By its name in version 2 or 3. Refuses an unknown one.
Decompressor decompressor_named(std::string_view name);

} // namespace iosage::content
