#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace iosage::formats {

/// Which run of a study a trace is, by where it lies: APPLICATION/CASE/NUMBER, or APPLICATION/runNUMBER.
struct RunLabel {
    /// Outside such a tree, the trace's own name.
    std::string application;
    /// Empty if the tree has no cases.
    std::string case_name;
    std::optional<std::int64_t> number;

    /// "gromacs_water_run1". Cases may hold underscores, so this cannot be taken apart again.
    [[nodiscard]] std::string session() const;
    /// "gromacs/water/1".
    [[nodiscard]] std::string text() const;

    auto operator<=>(const RunLabel&) const = default;
};

RunLabel label_of_run(const std::string& path);

} // namespace iosage::formats
