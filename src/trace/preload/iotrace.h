#pragma once

#include <bit>
#include <cstdint>

/// The layout of an .iotrace file, which docs/trace-format.md explains. It is stored, so it may only grow.
namespace iosage::iotrace {

static_assert(std::endian::native == std::endian::little && sizeof(void*) == 8);

inline constexpr std::uint8_t format_version = 2;
inline constexpr std::uint32_t frame_magic = 0x544F4989; // "\x89IOT"
inline constexpr char file_extension[] = ".iotrace";

enum class FrameKind : std::uint8_t {
    records = 1,
    // These five hold "key=value" fields, each ended by a zero byte.
    run,
    process,
    exit,
    note,
    sample,
    stacks,
};

struct FrameHeader {
    std::uint32_t magic = frame_magic;
    std::uint8_t version = format_version;
    FrameKind kind = FrameKind::records;
    std::uint16_t reserved = 0;
    std::uint32_t length = 0;
    std::int32_t process = 0;
    /// Of records: whose they are, and the place of their first byte among all of that lane.
    std::uint64_t lane = 0;
    std::uint64_t position = 0;
};
static_assert(sizeof(FrameHeader) == 32);

/// Follows the content, and shows that the frame was written whole.
constexpr std::uint32_t frame_trailer(std::uint32_t length) {
    return length ^ 0xE0F7A11EU;
}

inline constexpr std::uint32_t longest_frame = 1U << 20U;
inline constexpr std::uint32_t name_slots = 256;
inline constexpr std::uint32_t longest_name = 1012;
inline constexpr std::uint32_t most_functions = 512;

enum class Layer : std::uint8_t { posix, stdio, mpiio, no_file };

/// A record's first byte, unless it has `call_bit`.
enum class Tag : std::uint8_t { thread, function, name, target, frame, stack, lost, sum };

/// What a call's record holds besides its function, start and duration. The rest is as predicted.
enum CallBits : std::uint8_t {
    has_file = 1,
    has_descriptor = 2,
    has_size = 4,
    is_placed = 8,
    has_jump = 16,
    has_extras = 32,
    call_bit = 128,
};
enum ExtraBits : std::uint8_t { has_requested = 1, has_error = 2, has_count = 4, has_flags = 8 };

/// How a file was opened, in the same terms on every machine.
enum OpenBits : std::uint8_t { appends = 1, creates = 2, truncates = 4, syncs_writes = 8, bypasses_cache = 16 };

/// What the calls of a sum have in common.
enum SumBits : std::uint8_t {
    are_placed = 1,
    are_sequential = 2,
    are_consecutive = 4,
    are_backward = 8,
    are_misaligned = 16,
    switch_direction = 32,
};

/// The records of a frame of stacks.
enum class SampleTag : std::uint8_t { text, step, sample };
enum SampleBits : std::uint8_t { is_waiting = 1, is_in_call = 2, is_in_kernel = 4 };

/// The traced call that a thread is in, as it tells the sampler. printf and scanf spend their time above the kernel.
enum class OpenCall : std::uint8_t { none, plain, formatted, mpiio };

/// Writes a number as LEB128, and returns its end.
inline char* put_number(char* cursor, std::uint64_t number) {
    for (; number >= 128; number >>= 7U) {
        *cursor++ = static_cast<char>(number | 128U);
    }
    *cursor++ = static_cast<char>(number);
    return cursor;
}

constexpr std::uint64_t zigzag(std::int64_t value) {
    return (static_cast<std::uint64_t>(value) << 1U) ^ static_cast<std::uint64_t>(value >> 63);
}
constexpr std::int64_t unzigzag(std::uint64_t value) {
    return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
}

} // namespace iosage::iotrace
