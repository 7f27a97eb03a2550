#pragma once

#include <optional>
#include <string>

#include "base/input_file.h"
#include "helpers/content/digest.h"

/// One function for each format. All throw an Error for what they cannot read whole.
namespace iosage::content {

Summary digest_hdf5(const std::string& path);
Summary digest_zarr(const std::string& folder);
Summary digest_sqlite(const InputFile& file);
Summary digest_zip(const InputFile& file);
/// The CRC-32 that tune takes of a plain file, so that a compressed one can be compared with that.
Summary digest_stream(Stream& stream);
/// Empty if the file is not JSON.
std::optional<Summary> digest_json(const InputFile& file);

} // namespace iosage::content
