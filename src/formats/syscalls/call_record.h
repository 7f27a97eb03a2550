#pragma once

#include <functional>

#include "core/events.h"

namespace iosage::syscalls {

/// One call in the terms of a system-call tracer's files. An empty text is an empty field.
struct CallRecord {
    std::string_view name;
    /// Unix time, as the call returned.
    Nanoseconds time = 0;
    std::optional<std::uint64_t> thread{};
    std::optional<std::int64_t> process{};
    std::string_view node{};
    std::optional<std::int64_t> descriptor{};
    /// As the program passed them.
    std::string_view path{};
    std::string_view new_path{};
    std::optional<std::int64_t> offset{};
    /// The bytes asked for.
    std::optional<std::int64_t> size{};
    /// A number, or for fopen some words.
    std::string_view result{};
    /// The file that the call works on, where that could be found.
    std::string_view file_path{};

    /// Only other tracers give these.
    std::optional<Nanoseconds> duration{};
    std::optional<std::int64_t> rank{};
    EventLayer layer = EventLayer::posix;
    std::int64_t count = 1;
};

/// The texts stay valid only during the call.
using RecordSink = std::function<void(const CallRecord&)>;

/// Eleven fields, of which the paths may hold commas. The record points into the line. False if it is no call.
bool parse_raw_line(std::string_view line, CallRecord& record);

/// What a call does with descriptors and paths.
enum class Role : std::uint8_t { other, open, open_at, open_stream, socket, close, at_folder, rename_at };

struct CallTraits {
    /// "datacall", "metadatacall" and so on.
    std::string_view type;
    Role role = Role::other;
    bool moves_data = false;
};

CallTraits traits_of(std::string_view name);

/// Remembers the last few names, as looking one up takes longer than reading its line.
class TraitsCache {
public:
    const CallTraits& of(std::string_view name) {
        auto& [known, traits] =
            slots_[name.empty() ? 0
                                : (name.size() * 7 + static_cast<unsigned char>(name[0]) +
                                   std::size_t{3} * static_cast<unsigned char>(name[name.size() / 2])) %
                                      slots_.size()];
        if (known != name || traits.type.empty()) {
            known = name;
            traits = traits_of(name);
        }
        return traits;
    }

private:
    std::array<std::pair<std::string, CallTraits>, 64> slots_;
};

inline constexpr std::string_view stream_was_opened = "file opened";
inline constexpr std::string_view socket_path = "socket";

} // namespace iosage::syscalls
