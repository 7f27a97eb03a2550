#pragma once

#include "explore/aggregate/aggregate.h"
#include "explore/aggregate/aggregate_builder.h"

namespace iosage::explore {

/// Raise it with any change to the layout, or to what a reader or the summing gives. An older file is then
/// not converted but made anew, as it holds nothing that its input does not.
inline constexpr std::uint32_t aggregate_file_version = 5;

/// In the machine's byte order.
std::string aggregate_to_bytes(const Aggregate& aggregate);
/// Empty for another version, and for damaged bytes.
std::optional<Aggregate> aggregate_from_bytes(std::string_view bytes);

/// The kept aggregate of some input files. It goes by their paths, sizes and times, the binning, the judge, and the
/// program's own file, so a stale one is never found. A cache that cannot be used is no error.
class CachedAggregate {
public:
    /// An empty `folder` means no cache.
    CachedAggregate(std::string folder, const std::vector<std::string>& files, const Binning& binning,
                    std::string_view judge_id = {});

    [[nodiscard]] std::optional<Aggregate> load() const;
    /// Also removes all but the most recent entries.
    void store(const Aggregate& aggregate) const;

private:
    std::string folder_;
    std::string path_;
};

} // namespace iosage::explore
