#pragma once

#include <map>
#include <tuple>

#include "base/numbering.h"
#include "trace/preload/trace_file.h"

namespace iosage::sampler {

/// A step of a stack, as docs/trace-format.md has it.
struct Step {
    std::string_view module;
    std::string_view function;
    /// Or the line.
    std::uint64_t address;
    std::string_view text{};
};

struct Sample {
    int process = 0;
    std::int64_t time = 0;
    /// The time that it stands for.
    std::int64_t weight = 0;
    std::uint8_t bits = 0;
    /// From `SampleWriter::step`, or 0.
    std::uint32_t machine_stack = 0;
    std::uint32_t script_stack = 0;
    std::string mapped_file{};
};

/// Encodes samples into the trace. Each text and each step of a stack is written once.
class SampleWriter {
public:
    explicit SampleWriter(trace::TraceFile& trace);

    /// The number of the stack that goes on from `caller`, which is 0 for none.
    std::uint32_t step(std::uint32_t caller, const Step& step);
    void add(const Sample& sample);
    /// Says once what the samples lack.
    void note(std::string_view kind, std::string_view subject);
    void save();

private:
    std::uint32_t number_of(std::string_view text);
    void put(std::initializer_list<std::uint64_t> numbers);

    trace::TraceFile& trace_;
    std::uint64_t id_;
    std::uint64_t position_ = 0;
    std::string unsaved_;
    std::int64_t last_time_ = 0;
    Numbering texts_;
    Numbering notes_;
    std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint64_t>, std::uint32_t> steps_;
};

} // namespace iosage::sampler
