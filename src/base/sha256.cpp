#include "base/hash.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nettle/sha2.h>
#include <nettle/version.h>

#include <array>
#include <cstdint>

#include "base/shared_library.h"

namespace iosage::inline base {

std::string sha256(std::string_view bytes) {
    // Nettle 4 has another soname, as its digest functions take no length.
    static const SharedLibrary nettle(
        "Nettle", {IOSAGE_NETTLE_LIBRARY, NETTLE_VERSION_MAJOR < 4 ? "libnettle.so.8" : "libnettle.so.9"},
        "install libnettle8 (Debian, Ubuntu) or nettle (conda-forge)");
    sha256_ctx context{};
    std::array<std::uint8_t, SHA256_DIGEST_SIZE> digest{};
    IOSAGE_FUNCTION(nettle, nettle_sha256_init)(&context);
    IOSAGE_FUNCTION(nettle, nettle_sha256_update)(&context, bytes.size(),
                                                  reinterpret_cast<const std::uint8_t*>(bytes.data()));
#if NETTLE_VERSION_MAJOR < 4
    IOSAGE_FUNCTION(nettle, nettle_sha256_digest)(&context, digest.size(), digest.data());
#else
    IOSAGE_FUNCTION(nettle, nettle_sha256_digest)(&context, digest.data());
#endif
    return fmt::format("{:02x}", fmt::join(digest, ""));
}

} // namespace iosage::inline base
