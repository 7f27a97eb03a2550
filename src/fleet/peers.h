#pragma once

#include "base/numbering.h"
#include "diagnose/peers.h"

namespace iosage::fleet {

struct Peer {
    std::uint64_t key;
    std::uint64_t start;
    std::uint64_t application;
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
    std::vector<Peer> jobs_;
    Numbering patterns_;
};

} // namespace iosage::fleet
