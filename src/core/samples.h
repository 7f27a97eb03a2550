#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace iosage::inline core {

/// A place in a program or a library, by the address that its debug information uses.
struct CodeAddress {
    std::string module;
    std::uint64_t address = 0;

    auto operator<=>(const CodeAddress&) const = default;
};

/// The innermost frame first.
using CallStack = std::vector<CodeAddress>;

/// For each sampled stack, the seconds that it stands for in each file.
using StackSamples = std::map<CallStack, std::map<std::string, double, std::less<>>>;

enum class ResourceUnit : std::uint8_t { share, bytes, bytes_per_second, per_second };

/// One quantity of the job's nodes, such as their CPU load, in even time bins from the start to the end of the run.
struct ResourceUse {
    std::string name;
    ResourceUnit unit = ResourceUnit::share;
    /// The mean and the greatest among the nodes; NaN where none was sampled.
    std::vector<double> mean;
    std::vector<double> most;
};

} // namespace iosage::inline core
