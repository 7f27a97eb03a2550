#pragma once

#include <cstdint>

#include "advise/facts.h"
#include "support/jobfiles/fio.h"

namespace iosage::advise {

/// What one fio job transfers, as far as another block size or order could change it.
struct FioWork {
    /// Why another block size or order may transfer other bytes. If it is empty, the job touches each byte of its
    /// files' regions once per loop, in one direction.
    std::string doubt;
    /// "read", "randwrite" and so on.
    std::string pattern;
    std::uint64_t smallest_block = 0;
    std::uint64_t largest_block = 0;
    /// Every size and offset is a multiple of this; 0 if the files' size is unknown.
    std::uint64_t unit = 0;
};

FioWork fio_work(const jobfiles::FioJob& job, const Facts& facts);

/// The options that set the size of a job's blocks: the last bs, and any bsrange or bssplit, which outrank it.
std::vector<const jobfiles::FioOption*> block_options(const jobfiles::FioJob& job);

/// The largest block up to `most` that leaves no byte out, and whose buffers fit in memory; 0 if there is none.
std::uint64_t largest_fitting_block(const jobfiles::FioJob& job, const FioWork& work, std::uint64_t most);

/// Whether the job has the option, and not as 0.
bool is_on(const jobfiles::FioJob& job, std::string_view option);

} // namespace iosage::advise
