#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "base/child_process.h"
#include "trace/preload/trace_file.h"

namespace iosage::launch {

/// By the keys of a sample frame. What the node lacks is left out.
using Readings = std::map<std::string, std::int64_t>;

/// From /proc and /sys below `root`.
Readings read_node(const std::string& root = "");

/// Asks nvidia-smi, which may take seconds, without ever waiting for it.
class GpuSampler {
public:
    /// Adds its newest answer, and asks again if that is due.
    void add_to(Readings& readings);

private:
    std::optional<CapturedOutput> answer_;
    std::optional<ChildProcess> question_;
    std::int64_t next_time_ = 0;
    Readings newest_;
};

/// A failure loses the sample and nothing else.
void append_sample(trace::TraceFile& trace, const Readings& readings);

} // namespace iosage::launch
