#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "detect/observation.h"

namespace iosage::train {

/// Whether a run shows each pattern. A pattern that is not listed is ambiguous: neither learned nor scored.
using Labels = std::map<std::string, bool, std::less<>>;

enum class Part { unassigned, train, test };

struct LabelledRun {
    std::string name;
    /// The log to read; empty if the features came from a table.
    std::string path;
    /// The calls that Darshan would have missed are hidden.
    bool is_seen_as_by_darshan = false;
    /// The program that made the run.
    std::string family;
    /// Runs that differ only in numbers, and so must not stand on both sides of a split.
    std::string group;
    std::string job;
    Part part = Part::unassigned;
    Labels labels;
    /// Labelled by rules, not by construction: learned from at a lower weight, and never scored.
    bool is_weak = false;
    detect::Observation observation;

    [[nodiscard]] std::optional<bool> label(std::string_view pattern) const {
        const auto found = labels.find(pattern);
        return found == labels.end() ? std::nullopt : std::optional(found->second);
    }
};

using RunList = std::vector<const LabelledRun*>;

} // namespace iosage::train
