#pragma once

#include <array>

#include "trace/sampler/python_layout.h"

namespace iosage::sampler {

/// A function, or the body of a module.
struct PythonCode {
    /// Absolute, unless it is no file: "<frozen os>".
    std::string file;
    std::string name;
    int first_line = 0;
    std::string lines;
};

struct PythonFrame {
    /// Valid until the next stack is read.
    const PythonCode* code;
    int line;
};

/// Reads the stacks of a running interpreter from its memory.
class PythonStacks {
public:
    PythonStacks(AddressSpace& space, std::uint64_t runtime, const PythonLayout& layout)
        : space_(space), runtime_(runtime), layout_(layout) {}

    /// The innermost first. It has no frames if the thread runs no Python, and is empty if it could not be read.
    std::optional<std::vector<PythonFrame>> of(int thread);

private:
    struct RawFrame {
        std::uint64_t code;
        std::uint64_t instruction;
        /// Of the instructions, or 0 for the function's own.
        std::uint32_t copy;
    };

    std::optional<std::vector<PythonFrame>> read_once(int thread);
    std::uint64_t state_of(int thread);
    int thread_of(std::uint64_t state);
    std::optional<std::vector<RawFrame>> raw_frames(std::uint64_t frame);
    const PythonCode& code_in(std::string_view header);
    std::int64_t offset_of(const RawFrame& frame);
    std::string text_at(std::uint64_t object);

    AddressSpace& space_;
    std::uint64_t runtime_;
    PythonLayout layout_;
    /// Where the C library keeps a thread's number; 0 until that is found.
    std::uint64_t number_in_pthread_ = 0;
    std::map<int, std::uint64_t> states_;
    /// The outermost function of each thread's last stack.
    std::map<int, const PythonCode*> roots_;
    /// By their fields, since the address of a module's code is soon used again.
    std::map<std::array<std::uint64_t, 4>, PythonCode> codes_;
};

} // namespace iosage::sampler
