#include "common/log_builder.h"

#include <bzlib.h>
#include <zlib.h>

namespace iosage::testing {
namespace {

std::string deflate_with(std::string_view bytes, int window_bits) {
    z_stream stream{};
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_bits, 8, Z_DEFAULT_STRATEGY);
    std::string input(bytes);
    std::string out(deflateBound(&stream, bytes.size()), '\0');
    stream.next_in = reinterpret_cast<Bytef*>(input.data());
    stream.avail_in = static_cast<uInt>(input.size());
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = static_cast<uInt>(out.size());
    deflate(&stream, Z_FINISH);
    out.resize(stream.total_out);
    deflateEnd(&stream);
    return out;
}

std::string job_region(const LogBuilder& log) {
    const std::size_t nanoseconds = log.format >= "3.41" ? 8 : 0;
    Bytes job(log.big_endian);
    job.integer(log.uid).integer(log.start_time).text("", nanoseconds);
    job.integer(log.end_time).integer(log.end_nanoseconds, nanoseconds);
    job.integer(log.processes).integer(log.job_id).text("lib_ver=3.5.0\n", 1024).text(log.command_and_mounts);
    return compress(job.str(), log.compression);
}

std::string name_region(const LogBuilder& log) {
    Bytes names(log.big_endian);
    for (const auto& [id, name] : log.names) {
        names.integer(static_cast<std::int64_t>(id));
        if (log.format == "3.00") {
            names.integer(static_cast<std::int64_t>(name.size()), 4).text(name);
        } else {
            names.text(name, name.size() + 1);
        }
    }
    return log.names.empty() ? "" : compress(names.str(), log.compression);
}

} // namespace

std::string compress(std::string_view bytes, Compression method) {
    if (method == Compression::zlib) {
        return deflate_with(bytes, MAX_WBITS);
    }
    std::string input(bytes);
    if (method == Compression::none) {
        return input;
    }
    std::string out(bytes.size() * 2 + 600, '\0');
    auto length = static_cast<unsigned>(out.size());
    BZ2_bzBuffToBuffCompress(out.data(), &length, input.data(), static_cast<unsigned>(input.size()), 9, 0, 0);
    return out.substr(0, length);
}

std::string gzip(std::string_view bytes) {
    return deflate_with(bytes, MAX_WBITS + 16);
}

Bytes& Bytes::integer(std::int64_t value, std::size_t width) {
    for (std::size_t byte = 0; byte < width; ++byte) {
        bytes_ += static_cast<char>(static_cast<std::uint64_t>(value) >> (8 * (big_endian_ ? width - 1 - byte : byte)));
    }
    return *this;
}

Bytes& Bytes::integers(std::int64_t first, int count) {
    for (int step = 0; step < count; ++step) {
        integer(first + step);
    }
    return *this;
}

Bytes& Bytes::reals(double first, int count) {
    for (int step = 0; step < count; ++step) {
        real(first + step);
    }
    return *this;
}

Bytes& Bytes::text(std::string_view text, std::size_t width) {
    bytes_.append(text).append(width > text.size() ? width - text.size() : 0, '\0');
    return *this;
}

std::string LogBuilder::build() const {
    const bool is_long = format >= "3.41";
    const std::size_t header_bytes = is_long ? 1328 : 360;
    std::string body = job_region(*this);
    Bytes header(big_endian);
    header.text(format, 8).integer(6567223).integer(static_cast<int>(compression), 1).text("", is_long ? 7 : 3);
    header.integer(static_cast<std::int64_t>(partial_flags), is_long ? 8 : 4);
    const auto place = [&](const std::string& region) {
        header.integer(static_cast<std::int64_t>(header_bytes + body.size()))
            .integer(static_cast<std::int64_t>(region.size()));
        body += region;
    };
    place(name_region(*this));
    Bytes versions(big_endian);
    for (std::size_t number = 0; number < (is_long ? 64U : 16U); ++number) {
        const auto slot = slots.find(number);
        versions.integer(slot == slots.end() ? 0 : slot->second.version, 4);
        if (slot == slots.end()) {
            header.text("", 16);
        } else {
            place(slot->second.is_stored_form ? slot->second.content : compress(slot->second.content, compression));
        }
    }
    return header.str() + versions.str() + body;
}

} // namespace iosage::testing
