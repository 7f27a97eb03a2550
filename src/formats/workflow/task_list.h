#pragma once

#include <string_view>

#include "formats/workflow/workflow.h"

namespace iosage::workflow {

/// Throws if a file holds too many tasks, or too many of what else an Index counts.
void check_count(std::size_t count, std::string_view things, std::string_view source);

/// Appends " #2", " #3" and so on to an id that an earlier task has. Failed attempts keep theirs.
void make_ids_unique(std::vector<Task>& tasks);

} // namespace iosage::workflow
