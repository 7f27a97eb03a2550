#include "support/http/failure.h"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <random>

#include "base/text.h"
#include "base/unicode.h"

namespace iosage::http {
namespace {

std::optional<double> stated_delay(const HttpResponse& response) {
    if (const auto milliseconds = parse_real(response.header("retry-after-ms"))) {
        return *milliseconds / 1000;
    }
    if (const auto seconds = parse_real(response.header("retry-after"))) {
        return seconds;
    }
    if (const auto date = parse_http_date(response.header("retry-after"))) {
        // The server's own clock is the better one to count from.
        return static_cast<double>(*date - parse_http_date(response.header("date")).value_or(std::time(nullptr)));
    }
    return std::nullopt;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

} // namespace

bool may_pass(int status) {
    return status == 408 || status == 429 || (status >= 500 && status != 501);
}

std::optional<double> requested_delay(const HttpResponse& response) {
    const std::optional<double> seconds = stated_delay(response);
    return seconds && std::isfinite(*seconds) && *seconds > 0 ? seconds : std::nullopt;
}

double backoff_delay(double first, double longest, int attempts) {
    // Clients that failed together should not come back together.
    std::random_device random;
    return std::min(std::ldexp(first, attempts - 1), longest) * std::uniform_real_distribution(0.75, 1.0)(random);
}

std::string without_secrets(std::string text, const std::vector<std::string_view>& secrets, std::string_view mark) {
    for (const std::string_view secret : secrets) {
        // Some writers of JSON escape slashes.
        text = replaced(replaced(text, secret, mark), replaced(secret, "/", "\\/"), mark);
    }
    return text;
}

std::string excerpt(std::string_view text) {
    // Enough for a nested error, but not for a web page.
    constexpr std::size_t most_bytes = 400;
    std::string line;
    for (const std::string_view word : split_words(text)) {
        line.append(line.empty() ? "" : " ").append(word);
    }
    return printable(line.size() > most_bytes ? line.substr(0, most_bytes) + "..." : line);
}

} // namespace iosage::http
