#pragma once

#include "base/numbering.h"
#include "diagnose/peers.h"
#include "fleet/history/history.h"

namespace iosage::fleet {

struct Peer {
    std::uint64_t key;
    std::uint64_t start;
    std::uint64_t application;
    /// 0 if unknown.
    std::uint64_t file_system;
    /// A bit for each of the first 63 patterns, and the last for having been diagnosed.
    std::uint64_t patterns;
    float processes;
    float bytes;
    float throughput;
    float io_share;
};

class PeerFinder final : public diagnose::PeerSource {
public:
    explicit PeerFinder(const std::string& store_path);

    [[nodiscard]] diagnose::Peers compare(const detect::JobView& job,
                                          const detect::Diagnosis& diagnosis) const override;

private:
    void add_peer(const JobRow& row, const Run& run);
    void keep_history(const History& history);
    void add_history(const detect::JobView& job, const detect::Diagnosis& diagnosis, diagnose::Peers& peers) const;

    std::vector<Peer> jobs_;
    Numbering patterns_;
    std::vector<LearnedRate> rates_;
    std::vector<std::pair<std::string, SlowHours>> slow_hours_;
    /// By user and application.
    std::map<std::pair<std::string, std::string>, Regression> regressions_;
};

} // namespace iosage::fleet
