#pragma once

#include <string_view>

namespace iosage::secrets {

/// What a name says about its value.
enum class Secrecy {
    none,
    doubtful, ///< Mostly an ordinary setting, like `sort_key`: secret only if the value looks random.
    likely,   ///< Like `API_KEY`: secret unless the value is a small number.
    password,
};

/// Understands snake_case, kebab-case, dotted.names and camelCase.
Secrecy secrecy_of(std::string_view name);

/// Whether a literal value is a secret, and not a switch, a placeholder or the path of a file.
bool is_secret_value(std::string_view value, Secrecy secrecy);

/// Whether a value is long and mixes letters and digits as words do not.
bool looks_random(std::string_view value);

} // namespace iosage::secrets
