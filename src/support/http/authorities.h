#pragma once

#include <optional>
#include <string>

namespace iosage::http {

/// The file of certificate authorities for a libcurl that was installed with IOSage, and so knows nothing of this
/// system: the system's own file, or else the one that came with it. Empty for any other libcurl.
std::optional<std::string> default_authorities();

} // namespace iosage::http
