#include "formats/recorder/signature.h"

#include "base/text.h"
#include "formats/recorder/bounds.h"
#include "formats/recorder/mpi_types.h"

namespace iosage::recorder {
namespace {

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
