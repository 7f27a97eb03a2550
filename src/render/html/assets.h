#pragma once

#include <string>

#include "base/embedded.h"

namespace iosage::html {

/// The style sheets and scripts in page/, sorted by path. The build generates the definition.
std::span<const EmbeddedFile> html_assets();

std::string style_sheet();
/// All scripts as one, in one scope.
std::string script();

/// Allows this style sheet and this script, and nothing else: no other code and no request.
std::string security_policy(std::string_view style_sheet, std::string_view script);

/// A page up to its main part, with the style sheet and the policy. `code` is its script, if it has one.
std::string page_start(std::string_view brand, std::string_view name, std::string_view source, std::string_view code);

} // namespace iosage::html
