#include "support/http/authorities.h"

#include <unistd.h>

#include "base/child_process.h"

namespace iosage::http {

std::optional<std::string> default_authorities() {
    std::string shipped = component_path("cacert.pem");
    if (::access(shipped.c_str(), R_OK) != 0) {
        return std::nullopt;
    }
    // Red Hat's, Debian's and SUSE's. They are kept up to date, and hold a site's own authorities.
    for (const char* path :
         {"/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/certs/ca-certificates.crt", "/etc/ssl/ca-bundle.pem"}) {
        if (::access(path, R_OK) == 0) {
            return path;
        }
    }
    return shipped;
}

} // namespace iosage::http
