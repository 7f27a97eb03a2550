#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/hash.h"
#include "base/id_index.h"

namespace iosage::workflow {

/// A Numbering for millions of names, which it keeps in one block instead of two allocations each.
class NameIndex {
public:
    /// Equals the previous `size()` if the name is new.
    std::uint32_t number_of(std::string_view name) {
        for (std::uint64_t key = std::hash<std::string_view>{}(name);; key = hash_text(name, key + 1)) {
            const std::uint32_t number = keys_.insert(key);
            if (number == size()) {
                bounds_.push_back(text_.append(name).size());
                return number;
            }
            if ((*this)[number] == name) {
                return number;
            }
        }
    }

    /// Valid until the next new name.
    std::string_view operator[](std::uint32_t number) const {
        return std::string_view(text_).substr(bounds_[number], bounds_[number + 1] - bounds_[number]);
    }
    [[nodiscard]] std::size_t size() const { return bounds_.size() - 1; }

private:
    IdIndex keys_;
    std::string text_;
    std::vector<std::size_t> bounds_{0};
};

} // namespace iosage::workflow
