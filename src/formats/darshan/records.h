#pragma once

#include "core/profile.h"

namespace iosage::darshan {

std::uint32_t newest_version(Module module);

struct DecodedRecords {
    RecordTable table;
    /// Bytes after the last whole record, which point to damage.
    std::size_t leftover_bytes = 0;
    /// POSIX version 1 records that were dropped because they mix stream and descriptor calls.
    std::size_t mixed_records = 0;
};

/// Turns a fixed-size module's inflated region into the newest layout and this machine's byte order.
DecodedRecords decode_records(Module module, std::uint32_t version, bool swapped, Buffer bytes);

/// Both keep the records before the first damaged one, and return false if there is one.
bool decode_layouts(std::string_view bytes, std::uint32_t version, bool swapped, std::vector<StripeLayout>& layouts);
bool decode_heatmaps(std::string_view bytes, bool swapped, std::vector<Heatmap>& heatmaps);

} // namespace iosage::darshan
