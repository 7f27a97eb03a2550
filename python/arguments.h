#pragma once

#include <functional>
#include <map>

#include "diagnose/diagnoser.h"
#include "formats/inputs/inputs.h"

namespace iosage::python {

/// The arguments of a call from Python, as words under the names of the command's options.
struct Arguments {
    /// A flag that is set has no words.
    std::map<std::string, std::vector<std::string>> words;
    /// Throws if the user has interrupted. Long loops call it, from any thread.
    std::function<void()> check_interrupt;

    [[nodiscard]] bool has(const std::string& name) const { return words.contains(name); }
    [[nodiscard]] std::vector<std::string> list(const std::string& name) const;
    [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
    [[nodiscard]] std::optional<std::int64_t> integer(const std::string& name, std::int64_t lowest,
                                                      std::int64_t highest = INT32_MAX) const;

    /// With those of the environment and the settings files.
    [[nodiscard]] Settings settings() const;
    [[nodiscard]] advise::DetectorKind detector() const;
    /// Throws if there is none.
    [[nodiscard]] formats::InputList inputs() const;
};

} // namespace iosage::python
