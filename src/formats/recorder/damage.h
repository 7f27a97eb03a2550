#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "core/events.h"

namespace iosage::recorder {

Error damaged(std::string_view name, std::string_view cause);
/// `what` is the thing that the file ends within.
Error cut_short(std::string_view name, std::string_view what);
Error missing(std::string_view trace, std::string_view what);

/// A part is cut short by its damage, if it has any.
void note_damage(PartReport& report, const std::optional<Error>& damage);

} // namespace iosage::recorder
