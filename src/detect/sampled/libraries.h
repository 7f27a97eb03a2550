#pragma once

#include <array>
#include <string>
#include <vector>

#include "base/knowledge_files.h"
#include "core/sampled_run.h"

namespace iosage::detect {

/// What a library's frames are busy with.
enum class Work : std::uint8_t {
    none,
    calls,
    database,
    combining,
    text,
    objects,
    compression,
    imports,
    mpi,
    gather,
    receive,
    loader,
    loader_worker,
    /// No frame shows this one.
    faults,
};
inline constexpr std::array<std::string_view, 13> work_names{
    "none",    "calls", "database", "combining", "text",   "objects",      "compression",
    "imports", "mpi",   "gather",   "receive",   "loader", "loader_worker"};

constexpr bool is_in_mpi(Work work) {
    return work == Work::mpi || work == Work::gather || work == Work::receive;
}

/// "FILE" or "FILE:FUNCTION".
struct FramePattern {
    std::string file;
    std::string function = "*";
};

/// An entry of knowledge/libraries.toml.
struct Library {
    std::string name;
    Work work = Work::calls;
    std::vector<FramePattern> scripts;
    std::vector<FramePattern> frames;
    /// For the text of the user's own line in Python.
    std::vector<std::string> calls;
    /// Python calls its compiled code without a frame of `scripts` between.
    bool is_from_python = false;
    /// A compressor that takes many times as long as gzip.
    bool is_slow = false;
    bool has_file_per_chunk = false;
};

class Libraries {
public:
    explicit Libraries(const KnowledgeFiles& knowledge);

    /// The first entry that fits, or null.
    [[nodiscard]] const Library* of_script(const StackStep& step) const;
    [[nodiscard]] const Library* of_line(std::string_view text) const;
    [[nodiscard]] const Library* of_frame(const StackStep& step) const;

    /// Code that does I/O for others, whose lines would tell a user nothing.
    [[nodiscard]] bool is_middleware(std::string_view module) const;
    /// From here outward, a stack holds the interpreter and not the script.
    [[nodiscard]] bool is_interpreter(std::string_view module) const;
    /// Whether a line of source says how data is cut into chunks.
    [[nodiscard]] bool sets_layout(std::string_view line) const;
    [[nodiscard]] bool syncs(std::string_view line) const;

private:
    std::vector<Library> all_;
    std::vector<std::string> runtimes_;
    std::vector<std::string> interpreters_;
    std::vector<std::string> layout_calls_;
    std::vector<std::string> sync_calls_;
};

/// What a sample's stacks show.
struct StackReading {
    /// The one that the user's code has called; null outside any.
    const Library* library = nullptr;
    /// That of a library further in, where that says more.
    Work work = Work::none;
    bool is_in_loader_worker = false;
    bool is_slow_compressor = false;
};

/// Reads the stacks of one run.
class StackInterpreter {
public:
    StackInterpreter(const Libraries& libraries, const SampledRun& run)
        : libraries_(libraries), run_(run), entries_(run.steps.size()) {}

    StackReading read(const RunSample::State& state);

private:
    const Library* entry_of(std::uint32_t step, bool is_script);
    void read_script(std::uint32_t stack, StackReading& reading);
    /// The outermost library in compiled code, and the innermost work that says more than that one's.
    std::pair<const Library*, Work> read_frames(const RunSample::State& state, StackReading& reading);
    [[nodiscard]] bool stays_in_interpreter(std::uint32_t stack) const;

    const Libraries& libraries_;
    const SampledRun& run_;
    std::vector<std::optional<const Library*>> entries_;
    std::map<std::pair<std::string_view, std::string_view>, const Library*> by_function_;
};

} // namespace iosage::detect
