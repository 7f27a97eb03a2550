#pragma once

#include <optional>

#include "trace/sampler/address_space.h"

namespace iosage::sampler {

/// Where one build of CPython has the fields that a stack is read from, in bytes from the start of each structure.
struct PythonLayout {
    int minor = 0;
    std::uint64_t first_interpreter = 0;
    std::uint64_t next_interpreter = 0;
    std::uint64_t first_thread = 0;
    std::uint64_t next_thread = 0;
    std::uint64_t thread_frame = 0;
    std::uint64_t thread_id = 0;
    std::uint64_t frame_caller = 0;
    std::uint64_t frame_code = 0;
    std::uint64_t frame_instruction = 0;
    std::uint64_t frame_owner = 0;
    std::uint64_t code_file = 0;
    std::uint64_t code_name = 0;
    std::uint64_t code_lines = 0;
    std::uint64_t code_first_line = 0;
    std::uint64_t code_instructions = 0;
    std::uint64_t bytes_length = 0;
    std::uint64_t bytes_data = 0;
    std::uint64_t text_state = 0;
    std::uint64_t text_length = 0;
    std::uint64_t text_data = 0;
    /// In 3.11 and 3.12, a thread points to a structure on its C stack, which has the frame here.
    std::optional<std::uint64_t> indirect_frame{};
    /// Without the global lock, from 3.14 on, each thread may run a copy of a function's instructions.
    bool copies_instructions = false;
    std::uint64_t frame_copy = 0;
    std::uint64_t code_copies = 0;
};

struct PythonRuntime {
    std::uint64_t address = 0;
    /// "3.12"
    std::string version;
    /// Empty for a version that we do not know.
    std::optional<PythonLayout> layout;
    /// The program is the interpreter, and does not just embed it.
    bool is_program = false;
};

/// Empty unless the process has loaded CPython.
std::optional<PythonRuntime> find_python(AddressSpace& space);

/// The line of the instruction at this byte, from a function's table of lines. 0 if it has none.
int line_of_instruction(int minor, std::string_view table, int first_line, std::int64_t offset);

} // namespace iosage::sampler
