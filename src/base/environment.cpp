#include "base/environment.h"

#include <cstdlib>

#include "base/text.h"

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

std::optional<std::int64_t> first_number_in(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        // PBS adds its server: 4711.pbs01.
        const std::string text = environment_variable(variable).value_or("");
        if (const auto number = parse_integer(text.substr(0, text.find('.')))) {
            return number;
        }
    }
    return std::nullopt;
}

} // namespace iosage::inline base
