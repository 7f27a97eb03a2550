#pragma once

#include "detect/diagnosis.h"

namespace iosage::diagnose {

/// How a job compares with others like it.
struct Peers {
    enum class Kind { same_application_and_size, same_application, same_size };

    Kind kind = Kind::same_size;
    /// 0 if the store has too few.
    std::size_t jobs = 0;
    /// In bytes a second.
    std::optional<double> throughput;
    std::optional<double> median_throughput;
    /// The share of the peers whose throughput is lower.
    std::optional<double> faster_than;
    /// I/O time over run time.
    std::optional<double> io_share;
    std::optional<double> median_io_share;
    /// For each of the job's findings, the share of the diagnosed peers that have it too.
    std::vector<std::pair<std::string, double>> pattern_shares;
    /// What the store says that the job's file systems can do.
    std::vector<LearnedRate> rates{};
    /// What the store's history says about the job, such as that its storage was slow for everyone.
    std::vector<std::string> notes{};
};

/// It may be called from many threads.
class PeerSource {
public:
    virtual ~PeerSource() = default;

    [[nodiscard]] virtual Peers compare(const detect::JobView& job, const detect::Diagnosis& diagnosis) const = 0;
};

} // namespace iosage::diagnose
