#pragma once

#include "formats/iotrace/node_index.h"

namespace iosage::iotrace {

/// A process that recorded calls, and its place in the job.
struct NumberedProcess {
    std::size_t node = 0;
    const ProcessIndex* process = nullptr;
    std::int64_t number = 0;
    /// It is the rank itself, and not its child or its launcher.
    bool is_rank = false;
};

struct ProcessNumbering {
    std::vector<NumberedProcess> processes;
    std::int64_t count = 1;
    /// Those of `count` that left no trace.
    std::int64_t missing = 0;
    bool is_by_rank = false;
};

/// Programs that are there to start others. Open MPI starts its daemon even for a program without a launcher.
bool is_starter(std::string_view program);

/// Of the processes that no traced one started: the first that is not 0. Empty if none left a status.
std::optional<std::int64_t> exit_status_of(const std::vector<NodeIndex>& nodes);

/// Under a launcher, a rank's children count as that rank, and the launcher as rank 0. Otherwise processes that
/// follow one another share a number, so that a script of a thousand commands is no job of a thousand ranks.
ProcessNumbering number_processes(const std::vector<NodeIndex>& nodes);

/// As in a Darshan log, the command of the program that does the I/O, and not the `typed` one of its launcher or
/// script.
std::string main_command(const std::vector<NodeIndex>& nodes, const ProcessNumbering& numbering,
                         const std::string& typed);

} // namespace iosage::iotrace
