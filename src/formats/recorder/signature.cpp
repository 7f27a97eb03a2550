#include "formats/recorder/signature.h"

#include <array>
#include <unordered_map>

#include "base/text.h"
#include "formats/recorder/bounds.h"

namespace iosage::recorder {
namespace {

constexpr auto names_by_size = std::to_array<std::pair<std::int64_t, std::string_view>>({
    {1, "BYTE CHAR SIGNED_CHAR UNSIGNED_CHAR CHARACTER PACKED C_BOOL CXX_BOOL INT8_T UINT8_T INTEGER1 LOGICAL1"},
    {2, "SHORT UNSIGNED_SHORT INT16_T UINT16_T INTEGER2 LOGICAL2"},
    {4, "INT UNSIGNED FLOAT WCHAR INT32_T UINT32_T INTEGER INTEGER4 REAL REAL4 LOGICAL LOGICAL4"},
    {6, "SHORT_INT"},
    {8, "LONG UNSIGNED_LONG LONG_LONG LONG_LONG_INT UNSIGNED_LONG_LONG DOUBLE INT64_T UINT64_T AINT OFFSET COUNT"},
    {8, "INTEGER8 REAL8 LOGICAL8 DOUBLE_PRECISION COMPLEX COMPLEX8 C_COMPLEX C_FLOAT_COMPLEX CXX_FLOAT_COMPLEX"},
    {8, "2INT 2INTEGER 2REAL FLOAT_INT"},
    {12, "DOUBLE_INT LONG_INT"},
    {16, "LONG_DOUBLE REAL16 INTEGER16 DOUBLE_COMPLEX COMPLEX16 C_DOUBLE_COMPLEX CXX_DOUBLE_COMPLEX 2DOUBLE_PRECISION"},
    {20, "LONG_DOUBLE_INT"},
    {32, "COMPLEX32 C_LONG_DOUBLE_COMPLEX CXX_LONG_DOUBLE_COMPLEX"},
});

/// The size of a predefined MPI datatype on a 64-bit machine, or 0 for any other name.
std::int64_t mpi_type_bytes(std::string_view name) {
    static const auto sizes = [] {
        std::unordered_map<std::string_view, std::int64_t> table;
        for (const auto& [bytes, names] : names_by_size) {
            for (const std::string_view each : split_words(names)) {
                table.emplace(each, bytes);
            }
        }
        return table;
    }();
    constexpr std::string_view prefix = "MPI_";
    const auto found = name.starts_with(prefix) ? sizes.find(name.substr(prefix.size())) : sizes.end();
    return found == sizes.end() ? 0 : found->second;
}

/// The values on the recording machine, which is Linux with MPICH or Open MPI.
constexpr std::int64_t o_append = 02000;
constexpr std::int64_t mpi_mode_append = 128;

std::int64_t integer_at(std::string_view arguments, int place) {
    return place == Places::none ? 0 : parse_integer(argument_at(arguments, place)).value_or(0);
}

StoredOffset parse_offset(std::string_view text) {
    constexpr std::string_view mark = "*r+";
    const std::size_t at = text.find(mark);
    if (at == std::string_view::npos) {
        return {parse_integer(text).value_or(unknown_offset)};
    }
    return {parse_integer(text.substr(at + mark.size())).value_or(unknown_offset),
            parse_integer(text.substr(0, at)).value_or(unknown_offset), true};
}

Whence parse_whence(std::string_view text) {
    if (text == "1" || text == "MPI_SEEK_CUR") {
        return Whence::current;
    }
    return text == "2" || text == "MPI_SEEK_END" ? Whence::end : Whence::start;
}

bool is_append_mode(std::string_view mode, EventLayer layer) {
    if (layer == EventLayer::stdio) {
        return mode.starts_with('a');
    }
    return (parse_integer(mode).value_or(0) & (layer == EventLayer::mpiio ? mpi_mode_append : o_append)) != 0;
}

std::int64_t requested_bytes(const Function& function, std::string_view arguments, std::int64_t type_bytes) {
    const Places& places = function.places;
    const std::int64_t count = integer_at(arguments, places.count);
    if (places.type != Places::none) {
        return bounded_size(count, type_bytes);
    }
    if (places.item_bytes != Places::none) {
        return bounded_size(count, integer_at(arguments, places.item_bytes));
    }
    // Its count includes the closing NUL.
    return bounded_size(count > 0 && function.call.name == "vfprintf" ? count - 1 : count);
}

} // namespace

std::string_view argument_at(std::string_view arguments, int place) {
    if (place == Places::none || arguments.empty()) {
        return {};
    }
    if (place == Places::last) {
        arguments.remove_suffix(1);
        return arguments.substr(arguments.rfind(' ') + 1);
    }
    for (; place > 0; --place) {
        const std::size_t end = arguments.find(' ');
        arguments.remove_prefix(end == std::string_view::npos ? arguments.size() : end + 1);
    }
    return arguments.substr(0, arguments.find(' '));
}

Signature parse_signature(const Function& function, std::string_view arguments) {
    const Places& places = function.places;
    Signature signature{&function};
    if (const std::string_view path = argument_at(arguments, places.path); path != "???" && path != "%p") {
        signature.path = path;
    }
    if (const std::string_view handle = argument_at(arguments, places.handle); !handle.starts_with("MPI_FILE_")) {
        signature.handle = handle;
    }
    signature.type_bytes = mpi_type_bytes(argument_at(arguments, places.type));
    if (is_transfer(function.call.operation)) {
        signature.size = requested_bytes(function, arguments, signature.type_bytes);
    }
    if (places.offset != Places::none) {
        signature.offset = parse_offset(argument_at(arguments, places.offset));
        signature.whence = parse_whence(argument_at(arguments, places.whence));
    }
    if (places.mode != Places::none) {
        signature.appends = is_append_mode(argument_at(arguments, places.mode), function.call.layer);
    }
    return signature;
}

} // namespace iosage::recorder
