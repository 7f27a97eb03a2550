#include "render/html/assets.h"

#include <fmt/format.h>

#include "base/sha256.h"
#include "render/html/encoding.h"

namespace iosage::html {
namespace {

std::string concatenate(std::string_view folder) {
    std::string text;
    for (const EmbeddedFile& file : html_assets()) {
        if (file.path.starts_with(folder)) {
            text += '\n';
            text += file.content;
        }
    }
    return text;
}

std::string digest_in_base64(std::string_view text) {
    // The 64 hexadecimal digits are padded to 66: three of them make two in base 64, and the last of those is "=".
    const std::string hexadecimal = sha256(text) + "00";
    std::string result;
    for (std::size_t at = 0; at < hexadecimal.size(); at += 3) {
        append_base64(result, std::stoul(hexadecimal.substr(at, 3), nullptr, 16), 2);
    }
    result.back() = '=';
    return result;
}

} // namespace

std::string style_sheet() {
    return concatenate("styles/");
}

std::string script() {
    return concatenate("scripts/") + "\nmain();\n";
}

std::string security_policy(std::string_view style_sheet, std::string_view script) {
    return fmt::format("default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; "
                       "form-action 'none'; require-trusted-types-for 'script'",
                       digest_in_base64(style_sheet), digest_in_base64(script));
}

std::string page_start(std::string_view brand, std::string_view name, std::string_view source, std::string_view code) {
    const std::string style = style_sheet();
    return fmt::format(
        R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{name} · IOSage</title>
<style>{style}</style>
{script}</head>
<body>
<header>
<p class="brand">{brand}</p>
<h1>{name}</h1>
<p class="quiet">{source}</p>
</header>
<main>
)",
        fmt::arg("policy", security_policy(style, code)), fmt::arg("style", style), fmt::arg("brand", brand),
        fmt::arg("script", code.empty() ? "" : fmt::format("<script type=\"module\">{}</script>\n", code)),
        fmt::arg("name", escaped(name)), fmt::arg("source", escaped(source)));
}

} // namespace iosage::html
