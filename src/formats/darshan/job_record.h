#pragma once

#include <optional>
#include <string_view>

#include "formats/darshan/header.h"
#include "model/job.h"
#include "model/name_table.h"

namespace iosage::darshan {

/// Empty if the inflated region is too short to be a job record. The process count is as stored.
std::optional<Job> decode_job(std::string_view bytes, const Header& header);

/// Returns false if the region ends within an entry.
bool decode_names(std::string_view bytes, const Header& header, NameTable& names);

} // namespace iosage::darshan
