#pragma once

#include <optional>

#include "support/http/http.h"

namespace iosage::http {

/// The wait that the server asks for, in seconds.
std::optional<double> requested_delay(const HttpResponse& response);

/// The seconds to wait after `attempts` attempts: about `first`, doubled each time up to `longest`.
double backoff_delay(double first, double longest, int attempts);

} // namespace iosage::http
