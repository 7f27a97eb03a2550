#pragma once

#include <cstring>
#include <tuple>

#include "explore/aggregate/aggregate.h"

// Structures as bytes, in the machine's byte order.
namespace iosage::explore::archive {

template <class T> inline constexpr bool is_vector = false;
template <class T> inline constexpr bool is_vector<std::vector<T>> = true;
template <class T> inline constexpr bool is_optional = false;
template <class T> inline constexpr bool is_optional<std::optional<T>> = true;
/// Copied as it lies in memory, which has no padding.
template <class T>
inline constexpr bool is_plain =
    std::is_arithmetic_v<T> || std::is_enum_v<T> || std::has_unique_object_representations_v<T> ||
    std::is_same_v<T, ProcessBin> || std::is_same_v<T, Overlap>;

/// Lists the fields of a structure once, for writing and for reading.
template <class T> struct Fields;

template <> struct Fields<Call> {
    static auto of(auto& call) { return std::tie(call.name, call.layer, call.operation, call.is_collective); }
};
template <> struct Fields<Process> {
    static auto of(auto& process) {
        return std::tie(process.node, process.application, process.id, process.rank, process.effective_rank);
    }
};
template <> struct Fields<Thread> {
    static auto of(auto& thread) { return std::tie(thread.process, thread.id); }
};
template <> struct Fields<Catalogue::Entries> {
    static auto of(auto& names) { return std::tie(names.files, names.calls, names.processes, names.threads); }
};
template <class First, class Second> struct Fields<std::pair<First, Second>> {
    static auto of(auto& pair) { return std::tie(pair.first, pair.second); }
};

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
                for (const auto& item : value) {
                    put(item);
                }
            }
        } else {
            std::apply(*this, Fields<T>::of(value));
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
            value = is_there ? T(std::move(content)) : std::nullopt;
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
            std::apply(*this, Fields<T>::of(value));
        }
    }

    std::string_view rest;
    bool is_sound = true;
};

} // namespace iosage::explore::archive
