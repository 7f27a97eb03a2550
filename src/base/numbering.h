#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace iosage::inline base {

/// Numbers names 0, 1, 2, ... in the order they are first seen.
class Numbering {
public:
    std::uint32_t number_of(std::string_view name) {
        if (const auto known = find(name)) {
            return *known;
        }
        names_.emplace_back(name);
        return numbers_[names_.back()] = static_cast<std::uint32_t>(names_.size() - 1);
    }
    [[nodiscard]] std::optional<std::uint32_t> find(std::string_view name) const {
        const auto found = numbers_.find(name);
        return found == numbers_.end() ? std::nullopt : std::optional(found->second);
    }
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    std::vector<std::string> names_;
    std::unordered_map<std::string, std::uint32_t, Hash, std::equal_to<>> numbers_;
};

} // namespace iosage::inline base
