#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/samples.h"

namespace iosage::inline core {

/// A place in a source file.
struct SourcePlace {
    /// As the compiler or interpreter saw it, or without debug information the program or library.
    std::string file;
    /// 0 without debug information.
    int line = 0;
    std::string function{};
    /// Of the line; empty if the file could not be read.
    std::string text{};
};

/// A function of a sampled stack. The steps of all stacks form a tree.
struct StackStep {
    /// 0 for the outermost.
    std::uint32_t caller = 0;
    /// In Python, the file and the line. The line of an installed package is 0.
    CodeAddress place{};
    std::string function{};
    std::string text{};
};

/// What a shell has started, with all that this starts in turn.
struct StartedCommand {
    std::string command;
    /// The script, and once that has been read its line; empty for a shell without a file.
    SourcePlace place{};
    double seconds = 0;
    std::int64_t runs = 0;
};

/// An HDF5 data set, and one of its reads or writes. Lengths are in elements.
struct NotedDataSet {
    /// The hash of its path.
    std::uint64_t file = 0;
    std::string name;
    std::vector<std::int64_t> shape;
    /// Empty unless it is chunked.
    std::vector<std::int64_t> chunk;
    /// HDF5's number for each, and its first setting.
    std::vector<std::pair<std::int64_t, std::int64_t>> filters;
    double element_bytes = 0;
    std::optional<double> cache_bytes;
    /// The corners of the box around the selected elements.
    std::vector<std::int64_t> first;
    std::vector<std::int64_t> last;
    double elements = 0;
    bool is_written = false;
    /// In its calls so far, in one process.
    double seconds = 0;
};

/// What a file's header and trailer say.
struct GzipFile {
    bool has_slowest_level = false;
    /// It is less than a tenth smaller than its content.
    bool hardly_shrinks = false;
};

/// What `iosage run` records of a run besides its calls.
struct SampledRun {
    /// The first stands for no stack.
    std::vector<StackStep> steps{1};
    std::vector<StartedCommand> commands;
    std::vector<NotedDataSet> data_sets;
    /// As they were looked up right after the run. One without a file is no place of the user's.
    std::map<CodeAddress, SourcePlace> places;
    /// The lines of the sampled source files that say how data is cut into chunks.
    std::vector<SourcePlace> layout_lines;
    /// By the hash of their paths.
    std::map<std::uint64_t, GzipFile> gzip_files;
    /// Nothing kept the sampler from seeing into compiled code.
    bool is_whole = false;
    /// Something kept it from seeing into an interpreter.
    bool lacks_python = false;
};

/// The time that one process spent in one state.
struct RunSample {
    static constexpr std::uint32_t no_command = UINT32_MAX;

    struct State {
        /// Into `SampledRun::steps`.
        std::uint32_t machine_stack = 0;
        std::uint32_t script_stack = 0;
        bool is_waiting = false;
        /// In a traced call, which has its own time.
        bool is_in_call = false;
        bool is_in_kernel = false;
        /// A write to `data_file` follows at once.
        bool is_near_write = false;
        /// These are the hashes of paths, or 0: the file of the last call, the data file that the process was
        /// reading or about to write, and the file whose pages it was touching.
        std::uint64_t last_file = 0;
        std::uint64_t data_file = 0;
        std::uint64_t mapped_file = 0;
        /// Where it is in the middle of reading one file and writing another, the smaller of the two.
        std::uint64_t smaller_file = 0;

        auto operator<=>(const State&) const = default;
    };

    std::int64_t rank = 0;
    std::int64_t process = 0;
    std::uint32_t command = no_command;
    State state{};
    double seconds = 0;
};

} // namespace iosage::inline core
