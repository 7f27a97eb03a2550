#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/child_process.h"

namespace iosage::testing {

/// What goes wrong while iosage runs. It never has root's right to write everywhere.
struct Mishap {
    enum class Output { discarded, closed_pipe, full_device };
    Output standard_output = Output::discarded;
    /// No file may grow beyond so many bytes.
    std::optional<std::uint64_t> room{};
    /// The kernel sends it within the very call that causes one of inotify's `events` in the folder `watched`.
    int signal = 0;
    std::string watched{};
    std::uint32_t events = 0;
    /// As under nohup.
    bool ignores_signal = false;
    /// As on NFS and Lustre.
    bool lacks_unnamed_files = false;
    /// As on Lustre without flock.
    bool lacks_locks = false;
};

struct Aftermath {
    Termination termination;
    std::string messages;
};

/// It runs in `folder`, which is its home and holds its temporary files too.
Aftermath run_with(const Mishap& mishap, std::vector<std::string> arguments, const std::string& folder);

/// By path, with hidden files and empty folders.
using Tree = std::map<std::string, std::string>;
Tree tree_of(const std::string& folder);

} // namespace iosage::testing
