#pragma once

#include <random>

#include "trace/preload/pool.h"
#include "trace/sampler/sampled_process.h"

namespace iosage::sampler {

/// Samples what the traced processes of a node are doing, from outside them.
class Sampler {
public:
    explicit Sampler(const trace::PoolMapping& node);

    /// When the next round is due, on the trace's clock.
    [[nodiscard]] std::int64_t next_round() const { return next_round_; }
    /// Takes a sample of each process, if that is due.
    void sample();
    /// With `all`, also the samples that were just begun.
    void save(bool all);

private:
    void take_round(std::int64_t weight);
    [[nodiscard]] bool has_own_core() const;
    void give_up(std::string_view cause);

    const trace::PoolMapping& node_;
    SamplerParts parts_;
    std::map<int, SampledProcess> processes_;
    std::int64_t start_;
    std::int64_t last_round_;
    std::int64_t next_round_;
    /// Our CPU time for a round, of late.
    std::int64_t cost_ = 0;
    std::minstd_rand jitter_;
    Descriptor load_;
    int cores_ = 0;
};

} // namespace iosage::sampler
