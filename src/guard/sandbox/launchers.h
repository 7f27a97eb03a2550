#pragma once

#include <optional>
#include <string>
#include <vector>

#include "guard/check/policy.h"

namespace iosage::sandbox {

using Words = std::vector<std::string>;

/// The words of a program, changed so that whatever it starts elsewhere starts through the helper. That fails on a
/// node that lacks the helper, where a variable alone would be ignored. Empty if it must not run; the cause is
/// recorded.
std::optional<Words> with_guard_passed_on(const std::string& program, Words words, const guard::Policy& policy);

/// Records why the guard cannot follow a program. Returns nothing, for `with_guard_passed_on`.
std::nullopt_t refuse(const guard::Policy& policy, std::string_view program, std::string_view cause);

/// What goes before a command on another node.
Words helper_words(const guard::Policy& policy, std::string_view more_policy = "");

} // namespace iosage::sandbox
