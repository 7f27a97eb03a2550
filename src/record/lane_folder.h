#pragma once

#include <map>
#include <memory>
#include <string>

#include "base/descriptor.h"
#include "tracer/lane.h"

namespace iosage::record {

/// The lanes of one trace on this node, as seen from outside the processes that fill them.
class LaneFolder {
public:
    /// A folder that is missing, or another user's, counts as gone.
    explicit LaneFolder(std::string path);

    /// Saves what all lanes hold, and removes the files of processes that have died.
    void save();
    /// Removes the folder if it is empty. Returns whether it is gone.
    bool try_to_remove();

private:
    struct Unmap {
        void operator()(tracer::Lane* lane) const;
    };
    using MappedLane = std::unique_ptr<tracer::Lane, Unmap>;

    [[nodiscard]] MappedLane map(const std::string& name) const;
    [[nodiscard]] bool is_gone() const;

    std::string path_;
    Descriptor folder_;
    std::map<std::string, MappedLane> lanes_;
};

/// Finishes the traces whose keepers were killed with their jobs.
void salvage_abandoned_lanes();

} // namespace iosage::record
