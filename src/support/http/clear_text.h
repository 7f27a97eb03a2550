#pragma once

#include "support/http/url.h"

namespace iosage::http {

/// For a request with a key or a login. Throws a usage Error if that would cross a network unencrypted, unless the user
/// has named the host in IOSAGE_CLEAR_TEXT_HOSTS.
void refuse_clear_text(const Url& url);

} // namespace iosage::http
