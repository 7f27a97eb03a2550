#pragma once

#include "support/http/http.h"

namespace iosage::http {

/// Whether a request that got this status may get another next time.
bool may_pass(int status);

/// The wait that the server asks for, in seconds.
std::optional<double> requested_delay(const HttpResponse& response);

/// The seconds to wait after `attempts` attempts: about `first`, doubled each time up to `longest`.
double backoff_delay(double first, double longest, int attempts);

/// A server's text with `mark` for each of the secrets, which it may have echoed.
std::string without_secrets(std::string text, const std::vector<std::string_view>& secrets, std::string_view mark);

/// The start of a server's text, printable and on one line. Remove secrets first: half a key is not recognised.
std::string excerpt(std::string_view text);

} // namespace iosage::http
