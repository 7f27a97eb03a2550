#pragma once

#include <string>

#include "base/embedded.h"

namespace iosage::serve {

/// The style sheets and scripts of page/, sorted by path. The build generates the definition.
std::span<const EmbeddedFile> dashboard_assets();

/// The one page, with its style and script inside it and nothing of the fleet.
struct WebPage {
    std::string html;
    std::string security_policy;
};

WebPage make_page();

} // namespace iosage::serve
