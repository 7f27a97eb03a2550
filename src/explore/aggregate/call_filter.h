#pragma once

#include "base/expression.h"
#include "explore/dimension.h"

namespace iosage::explore {

/// A condition on calls, such as "file ~ '*.h5' and rank < 4".
class CallFilter {
public:
    /// Throws a usage Error under `subject`.
    CallFilter(std::string_view condition, std::string_view subject);

    [[nodiscard]] CellList select(const Aggregate& aggregate, const CellList& cells) const;
    [[nodiscard]] const std::string& text() const { return expression_.text(); }
    [[nodiscard]] bool asks_for_time() const;

private:
    Expression expression_;
};

} // namespace iosage::explore
