#include "fuzz/mutator.h"

#include <libdeflate.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "formats/darshan/header.h"
#include "fuzz/bundle.h"
#include "fuzz/checks.h"
#include "trace/preload/iotrace.h"

namespace iosage::fuzz {
namespace {

constexpr auto extreme_numbers = std::to_array<std::string_view>({"0",
                                                                  "1",
                                                                  "-1",
                                                                  "255",
                                                                  "65536",
                                                                  "99999999",
                                                                  "2147483647",
                                                                  "4294967295",
                                                                  "4294967296",
                                                                  "1125899906842624",
                                                                  "4611686018427387903",
                                                                  "9223372036854775807",
                                                                  "-9223372036854775808",
                                                                  "18446744073709551615",
                                                                  "1e18",
                                                                  "1e38",
                                                                  "1e308",
                                                                  "-1e308",
                                                                  "1e-320",
                                                                  "nan",
                                                                  "inf",
                                                                  "null",
                                                                  "[]",
                                                                  "{}",
                                                                  "\"\""});

constexpr std::int64_t bits_of(double value) {
    return std::bit_cast<std::int64_t>(value);
}
constexpr auto extreme_words = std::to_array<std::int64_t>(
    {0, 1, -1, -2, 99'999'999, INT32_MAX, UINT32_MAX, std::int64_t{1} << 50, INT64_MAX / 2, INT64_MAX, INT64_MIN,
     bits_of(1e-300), bits_of(3e7), bits_of(1e18), bits_of(1e308), bits_of(-1e308),
     bits_of(std::numeric_limits<double>::infinity()), bits_of(std::numeric_limits<double>::quiet_NaN())});

template <class Value> void put(std::string& bytes, std::size_t offset, const Value& value) {
    bytes.replace(offset, sizeof value, reinterpret_cast<const char*>(&value), sizeof value);
}

template <class Value> Value get(std::string_view bytes, std::size_t offset) {
    Value value{};
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value, std::min(offset, bytes.size()));
    return value;
}

std::vector<std::size_t> places_of(std::string_view bytes, std::string_view mark, std::size_t from) {
    std::vector<std::size_t> places;
    for (std::size_t at = bytes.find(mark, from); at != std::string::npos; at = bytes.find(mark, at + 1)) {
        places.push_back(at);
    }
    return places;
}

std::string inflated(std::string_view stored, Codec codec) {
    Buffer plain;
    is_accepted([&] { inflate_all(stored, codec, "input", plain); });
    return std::string(plain.view());
}

std::string deflated(std::string_view plain) {
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
        libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    std::string stored(libdeflate_zlib_compress_bound(compressor.get(), plain.size()), '\0');
    stored.resize(libdeflate_zlib_compress(compressor.get(), plain.data(), plain.size(), stored.data(), stored.size()));
    return stored;
}

} // namespace

void Mutator::change_number(std::string& text) {
    const std::size_t digit = text.find_first_of("0123456789", below(text.size()));
    if (digit != std::string::npos) {
        const std::size_t begin = text.find_last_not_of("0123456789.", digit) + 1;
        text.replace(begin, text.find_first_not_of("0123456789.", digit) - begin,
                     extreme_numbers[below(extreme_numbers.size())]);
    }
}

void Mutator::change_line(std::string& text) {
    const auto any_line_start = [&] { return text.rfind('\n', below(text.size())) + 1; };
    const std::size_t begin = any_line_start();
    const std::size_t end = std::min(text.find('\n', begin), text.size()) + 1;
    if (below(2) == 0) {
        text.erase(begin, end - begin);
    } else {
        text.insert(any_line_start(), text.substr(begin, end - begin));
    }
}

void Mutator::change_text(std::string& text) {
    if (const std::size_t choice = below(6); choice < 2) {
        change_number(text);
    } else if (choice == 2) {
        change_line(text);
    } else {
        change_bytes_(text);
    }
}

void Mutator::change_words(std::string& bytes) {
    if (bytes.size() < 8 || below(3) == 0) {
        change_bytes_(bytes);
        return;
    }
    for (std::size_t count = 1 + below(4); count > 0; --count) {
        put(bytes, 8 * below(bytes.size() / 8), extreme_words[below(extreme_words.size())]);
    }
}

/// The log is written anew without compression, so that no checksum hides the change.
void Mutator::change_region(std::string& log) {
    constexpr std::size_t method_place = 16;
    constexpr char no_compression = 2;
    darshan::Header header;
    if (!is_accepted([&] { header = darshan::read_header(InputFile::from_bytes("input", log)); }) || header.swapped) {
        change_bytes_(log);
        return;
    }
    // Each region, and where the header lists it. The job's is not listed.
    const std::size_t names_entry = header.is_long ? 32 : 24;
    std::vector<std::pair<darshan::Region, std::size_t>> regions{{header.job, 0}, {header.names, names_entry}};
    for (const darshan::ModuleRegion& module : header.modules) {
        regions.emplace_back(module.region, names_entry + sizeof(darshan::Region) * (module.slot + 1));
    }
    const std::size_t chosen = regions[below(regions.size())].second;
    std::string result = log.substr(0, header.job.offset);
    result[method_place] = no_compression;
    for (const auto& [region, entry] : regions) {
        std::string content = log.substr(std::min(region.offset, log.size()), region.length);
        content = header.codec ? inflated(content, *header.codec) : content;
        if (entry == chosen) {
            change_words(content);
        }
        if (entry > 0) {
            put(result, entry, darshan::Region{result.size(), content.size()});
        }
        result += content;
    }
    log = std::move(result);
}

void Mutator::change_frame(std::string& trace) {
    const std::vector<std::size_t> starts = places_of(trace, "\x89IOT", 0);
    const std::size_t start = starts.empty() ? trace.size() : starts[below(starts.size())];
    auto header = get<iotrace::FrameHeader>(trace, start);
    const std::size_t old_bytes = sizeof header + header.length + sizeof(std::uint32_t);
    if (old_bytes > trace.size() - start) {
        change_bytes_(trace);
        return;
    }
    std::string content = trace.substr(start + sizeof header, header.length);
    if (header.kind != iotrace::FrameKind::records) {
        change_text(content);
    } else if (below(3) == 0) {
        // Lengthens the number that stands there.
        content.insert(below(content.size()), 1 + below(9), '\xFF');
    } else {
        change_bytes_(content);
    }
    header.length = static_cast<std::uint32_t>(content.size());
    std::string frame;
    put(frame, 0, header);
    frame += content;
    put(frame, frame.size(), iotrace::frame_trailer(header.length));
    trace.replace(start, old_bytes, frame);
}

/// Recorder puts the compressed and the plain size before each zlib stream.
void Mutator::change_block(std::string& file) {
    using Sizes = std::array<std::uint64_t, 2>;
    constexpr std::string_view zlib_mark = "x";
    std::vector<std::size_t> starts = places_of(file, zlib_mark, sizeof(Sizes));
    const auto length_at = [&](std::size_t start) { return get<Sizes>(file, start - sizeof(Sizes))[0]; };
    std::erase_if(starts, [&](std::size_t at) { return length_at(at) == 0 || length_at(at) > file.size() - at; });
    if (starts.empty()) {
        file.find('\0') == std::string::npos ? change_text(file) : change_words(file);
        return;
    }
    const std::size_t start = starts[below(starts.size())];
    std::string plain = inflated(std::string_view(file).substr(start, length_at(start)), Codec::zlib);
    below(3) == 0 ? change_words(plain) : change_text(plain);
    const std::string stored = deflated(plain);
    file.replace(start, length_at(start), stored);
    put(file, start - sizeof(Sizes), Sizes{stored.size(), plain.size()});
}

std::string Mutator::mutate(std::string input, Shape shape) {
    if (below(10) == 0) {
        change_bytes_(input);
    } else if (shape == Shape::darshan_log) {
        change_region(input);
    } else if (shape == Shape::frames) {
        change_frame(input);
    } else if (shape == Shape::text) {
        change_text(input);
    } else {
        std::vector<BundledFile> files = unbundle(input);
        change_block(files[below(files.size())].content);
        return bundle(files);
    }
    return input;
}

} // namespace iosage::fuzz
