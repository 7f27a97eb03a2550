#pragma once

#include "advise/facts.h"

namespace iosage::advise {

struct ChunkAims {
    /// No longer along any axis than what a call takes.
    bool fits_calls = false;
    /// Multiples of the present chunks, as shards must be.
    bool in_multiples = false;
};

/// Of up to the fact `chunk_kibibytes`. Empty unless the data set's shape, chunks and calls are known.
std::vector<std::int64_t> better_chunks(detect::DataSet set, const Facts& facts, ChunkAims aims);

} // namespace iosage::advise
