#pragma once

#include "base/inflate.h"

namespace iosage::content {

/// For "gzip", "zlib", "bz2", "xz" or "zstd"; empty for any other name.
InflatingStream::DecoderFactory decoder_named(std::string_view name);
/// For a file that starts with these bytes; empty if it is not compressed.
InflatingStream::DecoderFactory decoder_for(std::string_view head);

} // namespace iosage::content
