#pragma once

#include <string>
#include <vector>

#include "base/id_index.h"

namespace iosage::inline base {

/// Numbers names 0, 1, 2, ... in the order they are first seen. There may be millions, so one block holds them.
class Numbering {
public:
    /// Equals the previous `size()` if the name is new.
    std::uint32_t number_of(std::string_view name) {
        // Names with the same digest take the next free ones.
        for (std::uint64_t digest = hash_bytes(hash_salt, name);; ++digest) {
            const std::uint32_t number = digests_.insert(digest);
            if (number == size()) {
                bounds_.push_back(text_.append(name).size());
            }
            if ((*this)[number] == name) {
                return number;
            }
        }
    }
    [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
        for (std::uint64_t digest = hash_bytes(hash_salt, name);; ++digest) {
            if (const auto number = digests_.find(digest); !number || (*this)[*number] == name) {
                return number;
            }
        }
    }

    /// Valid until the next new name.
    std::string_view operator[](std::size_t number) const {
        return std::string_view(text_).substr(bounds_[number], bounds_[number + 1] - bounds_[number]);
    }
    [[nodiscard]] std::size_t size() const { return bounds_.size() - 1; }
    /// A copy of them all.
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> copies;
        while (copies.size() < size()) {
            copies.emplace_back((*this)[copies.size()]);
        }
        return copies;
    }

private:
    IdIndex digests_;
    std::string text_;
    std::vector<std::size_t> bounds_{0};
};

} // namespace iosage::inline base
