#include "helpers/content/zarr_compressors.h"

#include <blosc.h>

#include <array>

#include "helpers/content/decoders.h"
#include "helpers/content/digest.h"

namespace iosage::content {
namespace {

std::uint32_t crc32c(std::string_view bytes) {
    static constexpr auto table = [] {
        std::array<std::uint32_t, 256> remainders{};
        for (std::uint32_t byte = 0; byte < remainders.size(); ++byte) {
            std::uint32_t crc = byte;
            for (int bit = 0; bit < 8; ++bit) {
                crc = (crc >> 1U) ^ ((crc & 1U) * 0x82F63B78U);
            }
            remainders[byte] = crc;
        }
        return remainders;
    }();
    std::uint32_t crc = ~0U;
    for (const char c : bytes) {
        crc = table[(crc ^ static_cast<unsigned char>(c)) & 0xFFU] ^ (crc >> 8U);
    }
    return ~crc;
}

std::string_view undo_crc32c(std::string_view encoded, Buffer& /*storage*/) {
    const std::string_view content = encoded.substr(0, encoded.size() - 4);
    if (encoded.size() < 4 || crc32c(content) != load<std::uint32_t>(&encoded[content.size()])) {
        refuse("a zarr chunk has a wrong checksum");
    }
    return content;
}

std::string_view undo_blosc(std::string_view encoded, Buffer& storage) {
    std::size_t size = 0;
    if (blosc_cbuffer_validate(encoded.data(), encoded.size(), &size) != 0) {
        refuse("a blosc chunk is damaged");
    }
    check_chunk_size(size);
    if (blosc_decompress_ctx(encoded.data(), storage.spare(size).data(), size, 1) != static_cast<int>(size)) {
        refuse("a blosc chunk is damaged, or needs a compressor that is missing");
    }
    storage.commit(size);
    return storage.view();
}

} // namespace

void check_chunk_size(std::uint64_t bytes) {
    if (bytes > largest_chunk_bytes) {
        refuse("a zarr chunk is larger than 2 GiB");
    }
}

Decompressor decompressor_named(std::string_view name) {
    if (constexpr std::string_view prefix = "numcodecs."; name.starts_with(prefix)) {
        name.remove_prefix(prefix.size());
    }
    if (name == "crc32c") {
        return undo_crc32c;
    }
    if (name == "blosc") {
        return undo_blosc;
    }
    const auto decoder = decoder_named(name);
    if (!decoder) {
        refuse("the zarr codec " + std::string(name) + " is not supported");
    }
    return [decoder](std::string_view encoded, Buffer& storage) {
        MemoryStream source(encoded);
        InflatingStream inflated(source, decoder, "a zarr chunk");
        while (const std::size_t count = inflated.read(storage.spare(64 * KiB))) {
            storage.commit(count);
            check_chunk_size(storage.size());
        }
        return storage.view();
    };
}

} // namespace iosage::content
