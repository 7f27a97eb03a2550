#include "base/environment.h"

#include <cstdlib>

namespace iosage::inline base {

std::optional<std::string> environment_variable(const std::string& name) {
    const char* value = std::getenv(name.c_str());
    if (value == nullptr || *value == '\0') {
        return std::nullopt;
    }
    return value;
}

std::string cache_folder(const std::string& name) {
    // The XDG specification says to ignore a relative path.
    if (const auto cache = environment_variable("XDG_CACHE_HOME"); cache && cache->starts_with('/')) {
        return *cache + "/iosage/" + name;
    }
    const auto home = environment_variable("HOME");
    return home ? *home + "/.cache/iosage/" + name : "";
}

} // namespace iosage::inline base
