#include "cli/size_option.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/units.h"

namespace iosage::cli {

std::int64_t size_option(std::string_view option, const std::string& text) {
    const auto bytes = parse_bytes(text);
    if (!bytes) {
        throw usage_error(fmt::format("{} cannot be \"{}\"", option, text), "use a size such as 0, 500M or 20G");
    }
    return *bytes;
}

} // namespace iosage::cli
