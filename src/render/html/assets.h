#pragma once

#include <string>

#include "base/embedded.h"

namespace iosage::html {

/// The style sheets and scripts in page/, sorted by path. The build generates the definition.
std::span<const EmbeddedFile> html_assets();

struct Assets {
    std::string style;
    std::string script;
};

/// Those of page/ and then a page's `own`, all scripts in one scope. A page with none of its own gets no script.
Assets assets_with(std::span<const EmbeddedFile> own);

/// Allows this style sheet and this script, and nothing else: no other code and no request.
std::string security_policy(std::string_view style_sheet, std::string_view script);

} // namespace iosage::html
