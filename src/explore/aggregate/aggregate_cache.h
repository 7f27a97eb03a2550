#pragma once

#include "explore/aggregate/aggregate_builder.h"

namespace iosage::explore {

/// The kept aggregate of some input files. It goes by their paths, sizes and times, the binning, and the program's
/// own file, so a stale one is never found. A cache that cannot be used is no error.
class CachedAggregate {
public:
    /// An empty `folder` means no cache.
    CachedAggregate(std::string folder, const std::vector<std::string>& files, const Binning& binning);

    [[nodiscard]] std::optional<Aggregate> load() const;
    /// Also removes all but the most recent entries.
    void store(const Aggregate& aggregate) const;

private:
    std::string folder_;
    std::string path_;
};

} // namespace iosage::explore
