#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/profile.h"

namespace iosage::testing {

enum class Compression : std::uint8_t { zlib = 0, bzip2 = 1, none = 2 };

std::string compress(std::string_view bytes, Compression method);
std::string gzip(std::string_view bytes);

/// Bytes in a log's byte order.
class Bytes {
public:
    explicit Bytes(bool big_endian = false) : big_endian_(big_endian) {}

    Bytes& integer(std::int64_t value, std::size_t width = 8);
    Bytes& real(double value) { return integer(std::bit_cast<std::int64_t>(value)); }
    /// `count` integers or reals that rise by one from `first`, so that each value tells its position.
    Bytes& integers(std::int64_t first, int count);
    Bytes& reals(double first, int count);
    /// Padded with NULs to `width`.
    Bytes& text(std::string_view text, std::size_t width = 0);

    [[nodiscard]] const std::string& str() const { return bytes_; }

private:
    bool big_endian_;
    std::string bytes_;
};

/// Writes a Darshan log from raw regions. It knows the layouts by itself, not from the reader.
struct LogBuilder {
    struct Slot {
        std::uint32_t version = 1;
        std::string content;
        bool is_stored_form = false;
    };

    std::string format = "3.41";
    bool big_endian = false;
    Compression compression = Compression::zlib;
    std::int64_t processes = 4;
    std::int64_t uid = 1000;
    std::int64_t job_id = 77;
    std::int64_t start_time = 1'700'000'000;
    std::int64_t end_time = 1'700'000'100;
    /// Formats before 3.41 leave it out.
    std::int64_t end_nanoseconds = 0;
    std::string command_and_mounts = "./app input\nlustre\t/scratch\next4\t/";
    std::map<RecordId, std::string> names;
    std::map<std::size_t, Slot> slots;
    std::uint64_t partial_flags = 0;

    [[nodiscard]] std::string build() const;
};

} // namespace iosage::testing
