#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

namespace iosage::recorder {

/// Remembers a value per name. Only a new name allocates.
template <class Value> class NameMap {
public:
    /// The name and its value, which `make` gives the first time. The reference stays valid.
    template <class Make> const std::pair<const std::string, Value>& entry(std::string_view name, Make make) {
        const auto known = entries_.find(name);
        return known != entries_.end() ? *known : *entries_.emplace(name, make()).first;
    }

private:
    struct Hash : std::hash<std::string_view> {
        using is_transparent = void;
    };

    std::unordered_map<std::string, Value, Hash, std::equal_to<>> entries_;
};

} // namespace iosage::recorder
