#pragma once

#include "fleet/serve/http.h"
#include "fleet/serve/loader.h"

namespace iosage::serve {

/// Throws a Refusal unless the text is the number of a node of the tree.
std::uint32_t node_named(const fleet::Clustering& clustering, std::string_view text);

/// The places in the index, rising, of the jobs that `q`, `user`, `application`, `cluster` and `brush` select.
std::vector<std::uint32_t> select_jobs(const Snapshot& snapshot, const Request& request);

/// The page of them that `sort`, `offset` and `limit` ask for.
std::vector<std::uint32_t> page_of(const JobIndex& index, std::vector<std::uint32_t> places, const Request& request);

} // namespace iosage::serve
