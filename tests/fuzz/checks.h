#pragma once

#include <stdexcept>
#include <string>

#include "base/error.h"

namespace iosage::fuzz {

/// A broken promise is a find, as a crash is.
inline void require(bool holds, const std::string& promise) {
    if (!holds) {
        throw std::logic_error("broken promise: " + promise);
    }
}

/// False if the action refuses its input, which it must do with a cause and help.
template <class Action> bool is_accepted(const Action& action) {
    try {
        action();
        return true;
    } catch (const Error& error) {
        require(!error.cause().empty() && !error.help().empty(), "an error has a cause and help: " + error.cause());
        return false;
    }
}

} // namespace iosage::fuzz
