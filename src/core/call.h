#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace iosage::inline core {

/// A call contains those of the layers before it, so times are never added across layers. POSIX and STDIO
/// stand side by side: together they are the storage layer.
enum class EventLayer : std::uint8_t {
    posix,
    stdio,
    mpiio,
    hdf5,
    pnetcdf,
    netcdf,
    mpi,     ///< Communication.
    compute, ///< A region in which the program computes.
    region,  ///< Any other region of the program.
};
inline constexpr std::array<std::string_view, 9> event_layer_names{"posix",  "stdio", "mpiio",   "hdf5",  "pnetcdf",
                                                                   "netcdf", "mpi",   "compute", "region"};

enum class Operation : std::uint8_t {
    read,
    write,
    open,
    close,
    seek,
    stat,
    sync,
    flush,
    map,
    rename,
    remove,
    directory,
    other,
    none, ///< Not I/O, as fork and every region are not.
};
inline constexpr std::array<std::string_view, 14> operation_names{"read",   "write",     "open",  "close", "seek",
                                                                  "stat",   "sync",      "flush", "map",   "rename",
                                                                  "remove", "directory", "other", "none"};

constexpr std::string_view name_of(EventLayer layer) {
    return event_layer_names[static_cast<std::size_t>(layer)];
}
constexpr std::string_view name_of(Operation operation) {
    return operation_names[static_cast<std::size_t>(operation)];
}
constexpr bool is_storage(EventLayer layer) {
    return layer == EventLayer::posix || layer == EventLayer::stdio;
}
constexpr bool is_transfer(Operation operation) {
    return operation == Operation::read || operation == Operation::write;
}

/// A function or a region.
struct Call {
    std::string name;
    EventLayer layer = EventLayer::posix;
    Operation operation = Operation::none;
    bool is_collective = false;
    /// It adds, removes or lists names, and is no open or rename.
    bool works_on_folder = false;
    /// It chooses a stream's buffer, whose size is then the event's `requested`.
    bool sets_buffer = false;
};

/// Goes by the exact name. A stream function such as fread belongs to STDIO, even if `layer` says POSIX.
Call classify_call(std::string_view name, EventLayer layer);

} // namespace iosage::inline core
