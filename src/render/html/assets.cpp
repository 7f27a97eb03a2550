#include "render/html/assets.h"

#include <fmt/format.h>

#include "base/hash.h"
#include "render/html/encoding.h"

namespace iosage::html {
namespace {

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

Assets assets_with(std::span<const EmbeddedFile> own) {
    Assets assets;
    for (const std::span<const EmbeddedFile> files : {html_assets(), own}) {
        for (const EmbeddedFile& file : files) {
            (file.path.ends_with(".css") ? assets.style : assets.script).append("\n").append(file.content);
        }
    }
    return {assets.style, own.empty() ? "" : assets.script + "\nmain();\n"};
}

std::string security_policy(std::string_view style_sheet, std::string_view script) {
    return fmt::format("default-src 'none'; style-src 'sha256-{}'; script-src 'sha256-{}'; base-uri 'none'; "
                       "form-action 'none'; require-trusted-types-for 'script'",
                       digest_in_base64(style_sheet), digest_in_base64(script));
}

} // namespace iosage::html
