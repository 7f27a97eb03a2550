#pragma once

#include <vector>

#include "base/text_stream.h"
#include "formats/syscalls/trace_file.h"

namespace iosage::syscalls {

/// Streams the objects of a JSON array, or of JSON lines. Their values are texts, numbers and null.
/// A file name may be any bytes, and simdjson would refuse each call on one that is not UTF-8.
class FlatObjects {
public:
    struct Member {
        std::string_view key;
        /// Without quotes and escapes; empty for null.
        std::string_view value;
    };

    /// Damage is noted in `report` and stepped over.
    FlatObjects(const TraceFile& file, PartReport& report, std::size_t tail_bytes = 0);

    /// Null at the end. The members stay valid until the next call.
    const std::vector<Member>* next();
    /// For an object that is not what the file should hold.
    void reject();

private:
    enum class Parse : std::uint8_t { done, damaged, unfinished };

    bool fill();
    Parse parse_object(std::size_t& at);
    Parse parse_text(std::size_t& at, std::string_view& value);
    Parse parse_value(std::size_t& at, std::string_view& value);

    const TraceFile& file_;
    PartReport& report_;
    FileStream stream_;
    TextStream decoded_stream_{stream_};
    std::string text_;
    std::size_t position_ = 0;
    std::size_t object_start_ = 0;
    std::size_t lines_before_ = 0;
    bool is_in_array_ = false;
    std::vector<Member> members_;
    std::deque<std::string> decoded_;
};

} // namespace iosage::syscalls
