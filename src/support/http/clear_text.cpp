#include "support/http/clear_text.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"

namespace iosage::http {

void refuse_clear_text(const Url& url) {
    const std::string allowed = lower_case(environment_variable("IOSAGE_CLEAR_TEXT_HOSTS").value_or(""));
    const auto is_this = [&](std::string_view host) { return trim(host) == url.host; };
    if (url.scheme != "https" && !url.is_loopback() && std::ranges::none_of(split(allowed, ','), is_this)) {
        throw Error(ErrorKind::usage, url.shown(), "the key or login would cross the network in clear text",
                    fmt::format("use https or an ssh tunnel; if you trust that network, set IOSAGE_CLEAR_TEXT_HOSTS={}",
                                url.host));
    }
}

} // namespace iosage::http
