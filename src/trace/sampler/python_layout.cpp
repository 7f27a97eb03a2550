#include "trace/sampler/python_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/text.h"

namespace iosage::sampler {
namespace {

constexpr int first_self_describing = 13;

// From offsetof in each version's headers. Since 3.13 a build states its own offsets at the start of _PyRuntime, and
// the numbers here say where.
// clang-format off
const std::array<PythonLayout, 7> layouts{{
    //    interpreter  thread            frame               code                     bytes     text
    {9,   32, 0,  8,   8,   24,  176,    24,  32,  104, 0,   104, 112, 120, 40,  0,   16,  32,  32,  16,  48},
    {10,  32, 0,  8,   8,   24,  176,    24,  32,  96,  0,   104, 112, 120, 40,  0,   16,  32,  32,  16,  48},
    {11,  40, 0,  16,  8,   56,  152,    48,  32,  56,  69,  112, 120, 136, 72,  184, 16,  32,  32,  16,  48, 8},
    {12,  40, 0,  72,  8,   56,  136,    8,   0,   56,  70,  112, 120, 136, 68,  192, 16,  32,  32,  16,  40, 0},
    {13,  40, 64, 72,  168, 184, 192,    232, 240, 248, 264, 280, 288, 304, 312, 344, 520, 528, 544, 552, 560},
    {14,  40, 64, 72,  192, 208, 216,    256, 264, 272, 288, 320, 328, 344, 352, 384, 600, 608, 624, 632, 640, {}, true, 304, 392},
    {15,  40, 64, 72,  192, 208, 240,    320, 328, 336, 352, 384, 392, 408, 416, 448, 696, 704, 720, 728, 736, {}, true, 368, 456},
}};
// clang-format on

std::optional<PythonLayout> layout_of(int minor, std::uint64_t runtime, AddressSpace& space) {
    const auto* const known = std::ranges::find(layouts, minor, &PythonLayout::minor);
    if (known == layouts.end()) {
        return std::nullopt;
    }
    PythonLayout layout = *known;
    if (minor < first_self_describing) {
        return layout;
    }
    using Layout = PythonLayout;
    constexpr std::uint64_t is_free_threaded = 16;
    constexpr std::uint64_t largest_structure = 1U << 20U;
    layout.copies_instructions = layout.copies_instructions && space.word(runtime + is_free_threaded) != 0;
    for (const auto field :
         {&Layout::first_interpreter, &Layout::next_interpreter, &Layout::first_thread,      &Layout::next_thread,
          &Layout::thread_frame,      &Layout::thread_id,        &Layout::frame_caller,      &Layout::frame_code,
          &Layout::frame_instruction, &Layout::frame_owner,      &Layout::code_file,         &Layout::code_name,
          &Layout::code_lines,        &Layout::code_first_line,  &Layout::code_instructions, &Layout::bytes_length,
          &Layout::bytes_data,        &Layout::text_state,       &Layout::text_length,       &Layout::text_data,
          &Layout::frame_copy,        &Layout::code_copies}) {
        layout.*field = layout.*field == 0 ? 0 : space.word(runtime + layout.*field);
        if (layout.*field > largest_structure) {
            return std::nullopt;
        }
    }
    return layout;
}

/// Before 3.11, only the functions that each version added tell them apart.
int minor_version(const Mapping& code, AddressSpace& space) {
    const ElfFile& file = *code.module->file;
    if (const auto version = file.address_of("Py_Version")) {
        return static_cast<int>(space.word(code.bias + *version) >> 16U & 0xFFU);
    }
    return file.address_of("PyIter_Send") ? 10 : (file.address_of("PyFrame_GetBack") ? 9 : 8);
}

/// Pairs of bytes: a number of instruction bytes, and a change of the line that comes after them in 3.9, and before
/// them in 3.10.
int line_by_pairs(bool changes_first, std::string_view table, int line, std::int64_t offset) {
    constexpr int no_line = -128;
    for (; table.size() >= 2; table.remove_prefix(2)) {
        const int change = static_cast<std::int8_t>(table[1]); // NOLINT(bugprone-signed-char-misuse)
        offset -= static_cast<std::uint8_t>(table[0]);
        if (offset < 0 && !changes_first) {
            break;
        }
        line += changes_first && change == no_line ? 0 : change;
        if (offset < 0) {
            break;
        }
    }
    return line;
}

/// Each entry starts with a byte that has the top bit, the kind of entry, and the number of instructions less one.
int line_by_locations(std::string_view table, int line, std::int64_t offset) {
    const auto byte = [&](std::size_t at) { return static_cast<unsigned>(static_cast<std::uint8_t>(table[at])); };
    for (std::size_t at = 0; at < table.size() && offset >= 0; ++at) {
        if (byte(at) < 128) {
            continue;
        }
        const unsigned kind = byte(at) >> 3U & 15U;
        offset -= 2 * static_cast<std::int64_t>((byte(at) & 7U) + 1);
        if (kind >= 10 && kind <= 12) {
            line += static_cast<int>(kind) - 10;
        } else if (kind == 13 || kind == 14) {
            unsigned change = 0;
            for (std::size_t part = 0; part < 4 && at + 1 + part < table.size(); ++part) {
                change |= (byte(at + 1 + part) & 63U) << (6 * part);
                if ((byte(at + 1 + part) & 64U) == 0) {
                    break;
                }
            }
            line += static_cast<int>(change >> 1U) * ((change & 1U) != 0 ? -1 : 1);
        }
    }
    return offset < 0 ? line : 0;
}

} // namespace

std::optional<PythonRuntime> find_python(AddressSpace& space) {
    std::error_code ignored;
    const std::string program = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", space.process()), ignored);
    for (const Mapping& mapping : space.mappings()) {
        // The start of the code's first page may belong to the segment before it.
        const bool may_be = mapping.is_code && (mapping.path == program || contains(mapping.path, "/libpython3"));
        const Mapping* code = may_be ? space.code_at(mapping.start + (mapping.end - mapping.start) / 2) : nullptr;
        const auto runtime = code == nullptr || code->module->file == nullptr
                                 ? std::nullopt
                                 : code->module->file->address_of("_PyRuntime");
        if (runtime) {
            const int minor = minor_version(*code, space);
            return PythonRuntime{code->bias + *runtime, fmt::format("3.{}", minor),
                                 layout_of(minor, code->bias + *runtime, space),
                                 base_name(program).starts_with("python")};
        }
    }
    return std::nullopt;
}

int line_of_instruction(int minor, std::string_view table, int first_line, std::int64_t offset) {
    // A frame that has yet to run its first instruction points before it.
    offset = std::max<std::int64_t>(offset, 0);
    return std::max(0, minor <= 10 ? line_by_pairs(minor == 10, table, first_line, offset)
                                   : line_by_locations(table, first_line, offset));
}

} // namespace iosage::sampler
