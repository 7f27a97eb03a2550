#include "trace/sampler/python_stacks.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/unicode.h"

namespace iosage::sampler {
namespace {

constexpr std::size_t most_frames = 200;
constexpr std::size_t most_threads = 1024;
constexpr std::size_t most_codes = 20'000;
constexpr std::size_t longest_text = 1000;
constexpr std::size_t longest_table = 1U << 20U;
/// The owner of the frames that only mark where C has called Python, and any above it.
constexpr std::uint8_t owned_by_interpreter = 3;

template <class Word = std::uint64_t> Word field(std::string_view bytes, std::uint64_t offset) {
    Word word = 0;
    if (offset + sizeof word <= bytes.size()) {
        std::memcpy(&word, &bytes[offset], sizeof word);
    }
    return word;
}

/// Python keeps the bytes of a file's name that are no UTF-8 as lone surrogates.
void append_character(std::string& text, std::uint32_t character) {
    if (character >= 0xDC80 && character <= 0xDCFF) {
        text += static_cast<char>(character & 0xFFU);
    } else {
        append_utf8(text, character);
    }
}

} // namespace

std::string PythonStacks::text_at(std::uint64_t object) {
    const std::uint32_t state =
        space_.word<std::uint32_t>(object + layout_.text_state) >> (layout_.copies_instructions ? 8U : 2U);
    const std::size_t width = state & 7U;
    const bool is_ascii = (state & 16U) != 0;
    const std::uint64_t beyond_ascii = layout_.minor >= 12 ? 16 : 24;
    const std::uint64_t length = space_.word(object + layout_.text_length);
    if (length > longest_text || (width != 1 && width != 2 && width != 4)) {
        return "";
    }
    std::string units(length * width, '\0');
    units.resize(space_.read(object + layout_.text_data + (is_ascii ? 0 : beyond_ascii), units));
    std::string text;
    for (std::size_t at = 0; at + width <= units.size(); at += width) {
        std::uint32_t character = 0;
        std::memcpy(&character, &units[at], width);
        append_character(text, character);
    }
    return text;
}

int PythonStacks::thread_of(std::uint64_t state) {
    const std::uint64_t pthread = space_.word(state + layout_.thread_id);
    // Its place differs between machines, and shows in the first thread, whose number is the process's.
    for (std::uint64_t at = 128; number_in_pthread_ == 0 && pthread != 0 && at < 1024; at += 16) {
        number_in_pthread_ = space_.word<int>(pthread + at) == space_.process() ? at : 0;
    }
    return number_in_pthread_ == 0 ? 0 : space_.word<int>(pthread + number_in_pthread_);
}

std::uint64_t PythonStacks::state_of(int thread) {
    if (const auto known = states_.find(thread); known != states_.end() && thread_of(known->second) == thread) {
        return known->second;
    }
    states_.clear();
    std::erase_if(roots_, [&](const auto& root) { return root.first != space_.process(); });
    std::vector<std::uint64_t> all;
    std::size_t steps = 0;
    for (std::uint64_t interpreter = space_.word(runtime_ + layout_.first_interpreter);
         interpreter != 0 && ++steps < most_threads;
         interpreter = space_.word(interpreter + layout_.next_interpreter)) {
        for (std::uint64_t state = space_.word(interpreter + layout_.first_thread);
             state != 0 && ++steps < most_threads; state = space_.word(state + layout_.next_thread)) {
            all.push_back(state);
        }
    }
    // The first thread comes last in these lists.
    std::ranges::reverse(all);
    for (const std::uint64_t state : all) {
        states_.try_emplace(thread_of(state), state);
    }
    const auto found = states_.find(thread);
    return found == states_.end() ? 0 : found->second;
}

std::optional<std::vector<PythonStacks::RawFrame>> PythonStacks::raw_frames(std::uint64_t frame) {
    // A frame's callers mostly lie right before it, so one read gets several of them, and all from the same moment.
    constexpr std::uint64_t page = 4096;
    constexpr std::uint64_t frame_bytes = 112;
    std::array<char, page + frame_bytes> block; // NOLINT(*-member-init)
    std::uint64_t block_start = 0;
    std::string_view held;
    std::vector<RawFrame> frames;
    for (std::size_t depth = 0; frame != 0 && depth < most_frames; ++depth) {
        if (frame < block_start || frame + frame_bytes > block_start + held.size()) {
            block_start = layout_.minor >= 11 ? frame / page * page : frame;
            held = {block.data(), space_.read(block_start, std::span(block).first(frame - block_start + frame_bytes))};
        }
        if (held.size() <= frame - block_start + layout_.frame_instruction) {
            return std::nullopt;
        }
        const std::string_view bytes = held.substr(frame - block_start);
        if (layout_.minor < 12 || field<std::uint8_t>(bytes, layout_.frame_owner) < owned_by_interpreter) {
            // Since 3.14 the lowest bits of the pointer are flags.
            frames.push_back({field(bytes, layout_.frame_code) & ~std::uint64_t{3},
                              field(bytes, layout_.frame_instruction),
                              layout_.copies_instructions ? field<std::uint32_t>(bytes, layout_.frame_copy) : 0});
        }
        frame = field(bytes, layout_.frame_caller);
    }
    return frames;
}

const PythonCode& PythonStacks::code_in(std::string_view header) {
    const std::array<std::uint64_t, 4> key{field(header, layout_.code_file), field(header, layout_.code_name),
                                           field(header, layout_.code_lines),
                                           field<std::uint32_t>(header, layout_.code_first_line)};
    const auto [entry, is_new] = codes_.try_emplace(key);
    PythonCode& code = entry->second;
    if (is_new) {
        code = {text_at(key[0]), text_at(key[1]), static_cast<int>(key[3] & 0xFFFFFFU),
                std::string(std::min<std::size_t>(space_.word(key[2] + layout_.bytes_length), longest_table), '\0')};
        code.lines.resize(space_.read(key[2] + layout_.bytes_data, code.lines));
        if (std::error_code ignored; !code.file.starts_with('/') && code.file.ends_with(".py")) {
            code.file =
                std::filesystem::read_symlink(fmt::format("/proc/{}/cwd", space_.process()), ignored) / code.file;
        }
        code.file =
            code.file.starts_with('/') ? std::filesystem::path(code.file).lexically_normal().native() : code.file;
    }
    return code;
}

std::int64_t PythonStacks::offset_of(const RawFrame& frame) {
    if (layout_.minor <= 10) {
        return std::int64_t{static_cast<std::int32_t>(frame.instruction)} * (layout_.minor == 10 ? 2 : 1);
    }
    const std::uint64_t first =
        frame.copy == 0
            ? frame.code + layout_.code_instructions
            : space_.word(space_.word(frame.code + layout_.code_copies) + 8 * (std::uint64_t{frame.copy} + 1));
    return static_cast<std::int64_t>(frame.instruction - first);
}

std::optional<std::vector<PythonFrame>> PythonStacks::read_once(int thread) {
    constexpr std::size_t header_bytes = 200;
    const std::uint64_t state = state_of(thread);
    std::uint64_t innermost = state == 0 ? 0 : space_.word(state + layout_.thread_frame);
    if (innermost != 0 && layout_.indirect_frame) {
        innermost = space_.word(innermost + *layout_.indirect_frame);
    }
    const auto raw = raw_frames(innermost);
    if (!raw || space_.is_forbidden()) {
        return std::nullopt;
    }
    std::vector<std::uint64_t> addresses(raw->size());
    std::ranges::transform(*raw, addresses.begin(), &RawFrame::code);
    // An import goes through the same few functions again and again.
    std::ranges::sort(addresses);
    addresses.erase(std::unique(addresses.begin(), addresses.end()), addresses.end());
    std::string headers(addresses.size() * header_bytes, '\0');
    if (!addresses.empty() && !space_.read_each(addresses, headers)) {
        return std::nullopt;
    }
    if (codes_.size() > most_codes) {
        codes_.clear();
    }
    std::vector<PythonFrame> frames;
    for (const RawFrame& frame : *raw) {
        const auto place =
            static_cast<std::size_t>(std::ranges::lower_bound(addresses, frame.code) - addresses.begin());
        const std::string_view header = std::string_view(headers).substr(place * header_bytes, header_bytes);
        const PythonCode& code = code_in(header);
        if (code.file.empty()) {
            return std::nullopt;
        }
        frames.push_back({&code, line_of_instruction(layout_.minor, code.lines, code.first_line, offset_of(frame))});
    }
    return frames;
}

std::optional<std::vector<PythonFrame>> PythonStacks::of(int thread) {
    constexpr int most_attempts = 4;
    std::optional<std::vector<PythonFrame>> frames;
    const PythonCode* root = nullptr;
    // A stack that changed while it was read mostly ends too soon.
    for (int attempt = 0; attempt < most_attempts && (!frames || root != roots_[thread]); ++attempt) {
        frames = read_once(thread);
        root = frames && !frames->empty() ? frames->back().code : nullptr;
    }
    roots_[thread] = frames ? root : roots_[thread];
    return frames;
}

} // namespace iosage::sampler
