#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace iosage::search {

/// Replaces whole names in one pass, the longest first, so that no new name is replaced again and
/// "node1" is not found in "node10".
class Renaming {
public:
    /// The first pair for a name counts.
    void add(const std::string& from, const std::string& to);
    /// `found` collects the new names that were put in.
    std::string apply(std::string_view text, std::set<std::string>* found = nullptr) const;
    /// The same, with new names that can stand between quotes in a query.
    [[nodiscard]] Renaming for_queries() const;

private:
    std::vector<std::pair<std::string, std::string>> pairs_;
};

} // namespace iosage::search
