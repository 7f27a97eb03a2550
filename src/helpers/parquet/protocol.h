#pragma once

#include <cstdint>

/// How iosage talks to iosage-parquet, over that program's standard input and output.
///
/// Arrow runs in a program of its own because conda-forge builds it against a newer libstdc++ and OpenSSL than
/// the system's, which a process cannot load beside those that it has.
///
/// A request is a path, then the columns (each a type's letter and a name), then an empty text; every text ends
/// with a NUL. The answer is any number of `rows` messages, then `end` or `failure`. Numbers are in the machine's
/// byte order.
namespace iosage::parquet_protocol {

/// The first thing that the program writes. It changes with the protocol.
inline constexpr std::uint64_t greeting = 0x10'5A'6E'00'01;

/// With this argument it writes a Parquet file to its output instead. Its input is then rows as store::pack makes
/// them, each after its length in 8 bytes. The first has the columns, each a type's letter and a name.
inline constexpr const char* write_argument = "write";

enum class ColumnType : char { integer = 'i', real = 'r', text = 't' };

enum class MessageKind : std::uint32_t {
    /// The columns in turn, each with 8 bytes per row: an integer, a double, or the length of a text.
    /// A text column's bytes follow its lengths. Null is 0 or empty.
    rows,
    end,
    /// The content is the reason.
    failure,
};

struct MessageHeader {
    MessageKind kind = MessageKind::end;
    std::uint32_t rows = 0;
    std::uint64_t content_bytes = 0;
};

inline constexpr std::uint32_t most_rows = 4096;
inline constexpr std::uint64_t most_content_bytes = std::uint64_t{256} << 20U;

} // namespace iosage::parquet_protocol
