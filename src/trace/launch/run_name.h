#pragma once

#include "trace/launch/launcher.h"

namespace iosage::launch {

/// The name of a run's trace: PROGRAM-DATE-TIME-PID. The ranks of one launch agree on it through a link in the
/// folder's .launches-UID, and list in a file beside that which of them have finished.
class RunName {
public:
    RunName(const std::string& folder, const std::string& program, const std::optional<RankPlace>& place);

    [[nodiscard]] const std::string& text() const { return text_; }

    /// Call it once, at the end. Returns whether all the ranks have now done so.
    [[nodiscard]] bool finish() const;

private:
    std::string text_;
    std::optional<RankPlace> place_;
    std::string tally_;
};

} // namespace iosage::launch
