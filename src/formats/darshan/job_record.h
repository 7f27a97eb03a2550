#pragma once

#include <optional>
#include <string_view>

#include "core/job.h"
#include "core/name_table.h"
#include "formats/darshan/header.h"

namespace iosage::darshan {

/// Empty if the inflated region is too short to be a job record. The process count is as stored.
std::optional<Job> decode_job(std::string_view bytes, const Header& header);

/// Returns false if the region ends within an entry.
bool decode_names(std::string_view bytes, const Header& header, NameTable& names);

} // namespace iosage::darshan
