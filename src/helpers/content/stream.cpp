#include <libdeflate.h>

#include <vector>

#include "base/text.h"
#include "base/units.h"
#include "helpers/content/formats.h"

namespace iosage::content {
namespace {

/// The @PG lines quote the commands that made the file, and so change with any of their options.
std::string bam_header_without_commands(Stream& stream) {
    constexpr std::size_t longest = 256 * MiB;
    std::array<char, 8> start{};
    const bool is_whole = stream.read_fully(start) == start.size();
    const auto length = load<std::uint32_t>(&start[4]);
    std::string header(is_whole && length <= longest ? length : 0, '\0');
    if (!is_whole || stream.read_fully(header) != length) {
        refuse("its BAM header is cut off or too long");
    }
    std::string kept = "BAM\1";
    for (const std::string_view line : split(header, '\n')) {
        if (!line.starts_with("@PG\t")) {
            kept.append(line) += '\n';
        }
    }
    return kept;
}

} // namespace

Summary digest_stream(Stream& stream) {
    PeekedStream bytes(stream, 4);
    std::uint64_t size = 0;
    std::uint32_t crc = 0;
    const auto add = [&](std::span<const char> piece) {
        size += piece.size();
        crc = libdeflate_crc32(crc, piece.data(), piece.size());
    };
    if (bytes.head() == "BAM\1") {
        add(bam_header_without_commands(bytes));
    }
    std::vector<char> block(256 * KiB);
    while (const std::size_t count = bytes.read(block)) {
        add(std::span(block).first(count));
    }
    return {size, crc};
}

} // namespace iosage::content
