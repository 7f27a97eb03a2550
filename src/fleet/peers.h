#pragma once

#include <memory>

#include "diagnose/peers.h"

namespace iosage::fleet {

class PeerFinder final : public diagnose::PeerSource {
public:
    explicit PeerFinder(const std::string& store_path);
    PeerFinder(const PeerFinder&) = delete;
    PeerFinder& operator=(const PeerFinder&) = delete;
    ~PeerFinder() override;

    [[nodiscard]] diagnose::Peers compare(const detect::JobView& job,
                                          const detect::Diagnosis& diagnosis) const override;

private:
    struct Jobs;
    std::unique_ptr<Jobs> jobs_;
};

} // namespace iosage::fleet
