#pragma once

#include <optional>

#include "net/http.h"

namespace iosage::net {

/// The wait that the server asks for, in seconds.
std::optional<double> requested_delay(const HttpResponse& response);

/// The seconds to wait after `attempts` attempts: about `first`, doubled each time up to `longest`.
double backoff_delay(double first, double longest, int attempts);

} // namespace iosage::net
