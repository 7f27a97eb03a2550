#include "fleet/serve/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "render/html/assets.h"

namespace iosage::serve {
namespace {

constexpr std::array<std::string_view, 6> shared_scripts{"scripts/axes.js",    "scripts/chart.js",
                                                         "scripts/dom.js",     "scripts/numbers.js",
                                                         "scripts/tooltip.js", "scripts/units.js"};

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
    std::string style = html::style_sheet();
    std::string script;
    for (const EmbeddedFile& file : html::html_assets()) {
        if (std::ranges::count(shared_scripts, file.path) > 0) {
            script += file.content;
        }
    }
    for (const EmbeddedFile& file : dashboard_assets()) {
        (file.path.starts_with("styles/") ? style : script) += file.content;
    }
    script += "main();\n";
    return {fmt::format(frame, style, script),
            html::security_policy(style, script) + "; connect-src 'self'; img-src data:; frame-ancestors 'none'"};
}

} // namespace iosage::serve
