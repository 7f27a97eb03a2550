#include <fmt/format.h>

#include "fleet/serve/dashboard.h"
#include "render/html/assets.h"

namespace iosage::serve {
namespace {

constexpr std::string_view frame = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Fleet · IOSage</title>
<link rel="icon" href="data:,">
<style>{}</style>
<script type="module">{}</script>
</head>
<body>
<noscript>The dashboard needs JavaScript.</noscript>
</body>
</html>
)";

} // namespace

WebPage make_page() {
    const auto [style, script] = html::assets_with(dashboard_assets());
    return {fmt::format(frame, style, script),
            html::security_policy(style, script) + "; connect-src 'self'; img-src data:; frame-ancestors 'none'"};
}

} // namespace iosage::serve
