#pragma once

#include <optional>
#include <span>

#include "model/profile.h"
#include "sandbox/sandbox.h"

namespace iosage {

/// What the guard's refusals mean for one run.
struct Refusals {
    /// Why the run does not count, to follow its name; empty if it does.
    std::string cause;
    std::string help;
    std::vector<std::string> warnings;
};

/// `profile` is null unless the run was traced.
Refusals weigh_refusals(std::span<const sandbox::Refused> refused, bool has_succeeded, const Profile* profile);

/// "a, b, c and 4 others".
std::string list_paths(std::span<const std::string> paths);

} // namespace iosage
