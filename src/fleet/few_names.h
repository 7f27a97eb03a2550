#pragma once

#include <array>

#include "base/numbering.h"

namespace iosage::fleet {

/// A Numbering for a column that holds the same few names a million times. It finds those without hashing.
class FewNames : public Numbering {
public:
    std::uint32_t quick_number_of(std::string_view name) {
        const std::size_t ends =
            name.empty() ? 0 : 5U * static_cast<unsigned char>(name.front()) + static_cast<unsigned char>(name.back());
        std::uint32_t& guess = guesses_[(3 * name.size() + ends) % guesses_.size()];
        if (guess >= size() || (*this)[guess] != name) {
            guess = number_of(name);
        }
        return guess;
    }

private:
    std::array<std::uint32_t, 128> guesses_{};
};

} // namespace iosage::fleet
