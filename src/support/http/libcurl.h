#pragma once

#include <curl/curl.h>

#include "base/shared_library.h"

namespace iosage::http {

/// Loaded at the first call, which takes about 10 ms. Throws if the library is unusable.
const SharedLibrary& curl();

} // namespace iosage::http
