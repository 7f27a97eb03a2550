#include "explore/aggregate_file.h"

#include <libdeflate.h>

#include <algorithm>
#include <cstring>

namespace iosage {
namespace {

template <class T> constexpr bool is_vector = false;
template <class T> constexpr bool is_vector<std::vector<T>> = true;
template <class T> constexpr bool is_optional = false;
template <class T> constexpr bool is_optional<std::optional<T>> = true;
/// Copied as it lies in memory, which has no padding.
template <class T>
constexpr bool is_plain = std::is_arithmetic_v<T> || std::is_enum_v<T> || std::is_same_v<T, Cell> ||
                          std::is_same_v<T, Beat> || std::is_same_v<T, Overlap>;

/// Lists the fields of each structure once, for writing and for reading.
template <class Archive, class T> void fields(Archive& archive, T& value) {
    using Plain = std::remove_const_t<T>;
    if constexpr (std::is_same_v<Plain, Aggregate>) {
        archive(value.source, value.format, value.program, value.runtime_seconds, value.events, value.processes,
                value.knows_order, value.knows_metadata, value.names.files, value.names.calls, value.names.processes,
                value.names.threads, value.cells, value.bin_width, value.fine_cells, value.fine_width,
                value.timeline.bin_seconds, value.timeline.bins, value.timeline.has_seconds, value.timeline.processes,
                value.timeline.beats, value.overlap, value.targets, value.resources, value.warnings);
    } else if constexpr (std::is_same_v<Plain, Call>) {
        archive(value.name, value.layer, value.operation, value.is_collective);
    } else if constexpr (std::is_same_v<Plain, Process>) {
        archive(value.node, value.application, value.id, value.rank);
    } else if constexpr (std::is_same_v<Plain, ResourceUse>) {
        archive(value.name, value.unit, value.mean, value.most);
    } else if constexpr (std::is_same_v<Plain, Thread>) {
        archive(value.process, value.id);
    } else {
        archive(value.first, value.second);
    }
}

struct Writer {
    template <class... T> void operator()(const T&... values) { (put(values), ...); }

    template <class T> void put(const T& value) {
        if constexpr (is_plain<T>) {
            bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
        } else if constexpr (is_optional<T>) {
            (*this)(value.has_value(), value.value_or(typename T::value_type()));
        } else if constexpr (std::is_same_v<T, std::string>) {
            put(value.size());
            bytes += value;
        } else if constexpr (is_vector<T>) {
            put(value.size());
            if constexpr (is_plain<typename T::value_type>) {
                bytes.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
            } else {
                std::for_each(value.begin(), value.end(), [this](const auto& item) { put(item); });
            }
        } else {
            fields(*this, value);
        }
    }

    std::string bytes;
};

struct Reader {
    template <class... T> void operator()(T&... values) { (get(values), ...); }

    std::size_t length() {
        std::size_t count = 0;
        get(count);
        is_sound = is_sound && count <= rest.size();
        return is_sound ? count : 0;
    }

    template <class T> void get(T& value) {
        if constexpr (is_plain<T>) {
            is_sound = is_sound && rest.size() >= sizeof value;
            if (is_sound) {
                std::memcpy(static_cast<void*>(&value), rest.data(), sizeof value);
                rest.remove_prefix(sizeof value);
            }
        } else if constexpr (is_optional<T>) {
            bool is_there = false;
            typename T::value_type content{};
            (*this)(is_there, content);
            value = is_there ? T(content) : std::nullopt;
        } else if constexpr (std::is_same_v<T, std::string>) {
            const std::size_t count = length();
            value = rest.substr(0, count);
            rest.remove_prefix(count);
        } else if constexpr (is_vector<T>) {
            value.resize(length());
            for (auto& item : value) {
                get(item);
            }
        } else {
            fields(*this, value);
        }
    }

    std::string_view rest;
    bool is_sound = true;
};

std::uint32_t checksum_of(std::string_view bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

} // namespace

std::string aggregate_to_bytes(const Aggregate& aggregate) {
    Writer writer;
    writer(aggregate_file_version, aggregate);
    writer(checksum_of(writer.bytes));
    return std::move(writer.bytes);
}

std::optional<Aggregate> aggregate_from_bytes(std::string_view bytes) {
    std::uint32_t version = 0;
    std::uint32_t checksum = 0;
    const std::string_view content = bytes.substr(0, bytes.size() - std::min(bytes.size(), sizeof checksum));
    Reader{bytes.substr(content.size())}(checksum);
    Reader reader{content};
    reader(version);
    if (version != aggregate_file_version || checksum != checksum_of(content)) {
        return std::nullopt;
    }
    Aggregate aggregate;
    reader(aggregate);
    return reader.is_sound ? std::optional(std::move(aggregate)) : std::nullopt;
}

} // namespace iosage
