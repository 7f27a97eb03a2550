#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "base/input_file.h"
#include "base/limits.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/recorder/bounds.h"
#include "formats/recorder/damage.h"
#include "formats/recorder/folder.h"
#include "formats/recorder/header.h"
#include "formats/recorder/rank_events.h"
#include "formats/recorder/trace.h"

namespace iosage::recorder {
namespace {

constexpr std::uint64_t program_layer_code = 4;
constexpr std::size_t shown_bytes = 80;

/// "START END FUNCTION DEPTH LAYER ( ARGUMENT ... )".
struct Line {
    Nanoseconds start = 0;
    Nanoseconds end = 0;
    std::string_view function;
    std::uint8_t depth = 0;
    bool is_of_program = false;
    std::string_view arguments;
};

std::string_view take_word(std::string_view& text) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    return word;
}

std::optional<Nanoseconds> take_time(std::string_view& text) {
    const auto seconds = parse_real(take_word(text));
    return seconds && *seconds >= 0 && *seconds <= to_seconds(limits::longest_time)
               ? std::optional(bounded_time(*seconds))
               : std::nullopt;
}

std::optional<Line> parse_line(std::string_view text) {
    text = trim(text);
    const auto start = take_time(text);
    const auto end = take_time(text);
    const std::string_view function = take_word(text);
    const auto depth = parse_unsigned(take_word(text));
    const auto layer = parse_unsigned(take_word(text));
    if (!start || !end || function.empty() || !depth || *depth > UINT8_MAX || !layer || !text.starts_with("( ") ||
        !text.ends_with(" )")) {
        return std::nullopt;
    }
    return Line{*start,
                std::max(*start, *end),
                function,
                static_cast<std::uint8_t>(*depth),
                *layer == program_layer_code,
                text.substr(2, text.size() - 3)};
}

/// Empty at the end, and where the file cannot be read.
std::optional<std::string_view> next_line(LineReader& lines, std::optional<Error>& damage) try {
    return lines.next();
} catch (const Error& error) {
    damage = damage.value_or(error);
    return std::nullopt;
}

/// Only the raw trace's header says how the offsets are stored, and recorder2text writes into its folder.
std::optional<std::pair<Header, std::string>> header_above(const std::string& path) {
    std::error_code ignored;
    const auto place = std::filesystem::canonical(path, ignored);
    const auto folder = is_folder(path) ? place : place.parent_path();
    for (const auto& [file, trace] : {std::pair("recorder.dat", "recorder.dat"), std::pair("recorder.mt", "")}) {
        const std::string header_path = path_in(folder.parent_path(), file);
        if (folder.filename() != "_text" || !is_file(header_path)) {
            continue;
        }
        try {
            return std::pair(read_header(Sections(path_in(folder.parent_path(), trace))), header_path);
        } catch (const Error&) {
            // Text is how a trace of an unknown layout gets read.
            return std::nullopt;
        }
    }
    return std::nullopt;
}

class TextTrace final : public Trace {
public:
    explicit TextTrace(const std::string& path) {
        find_files(path);
        const std::int64_t last_rank = paths_.rbegin()->first;
        if (const auto above = header_above(path)) {
            info_ = describe_trace(above->first, path);
            has_offsets_from_first_ = above->first.has_offsets_from_first;
            header_path_ = above->second;
        } else {
            info_ = {.source = path, .format = "Recorder", .has_requested_sizes = true};
        }
        info_.format += " text";
        info_.job.processes = std::max(info_.job.processes, last_rank + 1);
        info_.warnings.emplace_back("the recorder2text of Recorder 2.4 to 3.0 can print wrong times; "
                                    "give the raw trace if you have it");
        for (const auto& [rank, file] : paths_) {
            ranks_.push_back(rank);
        }
        if (is_folder(path)) {
            ranks_ = ranks_to_read(ranks_, info_);
        }
    }

    [[nodiscard]] std::size_t part_count() const override { return ranks_.size(); }

    [[nodiscard]] std::vector<std::string> files() const override {
        std::vector<std::string> files;
        files.reserve(paths_.size() + 1);
        for (const auto& [rank, file] : paths_) {
            files.push_back(file);
        }
        if (!header_path_.empty()) {
            files.push_back(header_path_);
        }
        return files;
    }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const std::int64_t rank = ranks_.at(part);
        const auto path = paths_.find(rank);
        PartReport report{.name = path == paths_.end() ? fmt::format("{}, rank {}", info_.source, rank) : path->second};
        if (path == paths_.end()) {
            note_damage(report, missing(info_.source, fmt::format("the file of rank {}", rank)));
            return report;
        }
        std::optional<InputFile> file;
        try {
            file = InputFile::open(path->second);
        } catch (const Error& error) {
            note_damage(report, error);
            return report;
        }
        FunctionTable functions;
        RankEvents events(rank, {static_cast<std::uint32_t>(rank), has_offsets_from_first_}, catalogue, sink);
        read_lines(*file, functions, events, report);
        events.finish();
        return report;
    }

private:
    void find_files(const std::string& path) {
        if (!is_folder(path)) {
            paths_.emplace(rank_of_file(path).value_or(0), path);
            return;
        }
        for (const std::string& file : files_ending_in(path, {".txt"})) {
            const auto rank = rank_of_file(file);
            if (rank && !paths_.emplace(*rank, file).second) {
                throw Error(ErrorKind::invalid, file, fmt::format("rank {} also has the file {}", *rank, paths_[*rank]),
                            "keep each trace's text in a folder of its own");
            }
        }
        if (paths_.empty()) {
            throw Error(ErrorKind::not_found, path, "the folder has no rank's text, such as 0.txt",
                        "give the raw trace's folder, or run recorder2text on it again");
        }
    }

    void read_lines(const InputFile& file, FunctionTable& functions, RankEvents& events, PartReport& report) const {
        RangeStream stream(file);
        LineReader lines(stream, file.name());
        std::optional<Error> damage;
        bool has_patterns = false;
        while (const auto text = next_line(lines, damage)) {
            if (const auto line = parse_line(*text)) {
                Signature signature = parse_signature(line->is_of_program ? functions.program_function(line->function)
                                                                          : functions.library_function(line->function),
                                                      line->arguments);
                signature.depth = line->depth;
                has_patterns = has_patterns || signature.offset.is_pattern;
                events.add(events.prepare(signature), line->start, line->end - line->start);
            } else if (!lines.line_was_ended()) {
                damage = cut_short(file.name(), fmt::format("line {}", lines.line_number()));
            } else if (!trim(*text).empty() && report.bad_lines++ == 0) {
                report.first_bad_line =
                    fmt::format("{}:{}: {}", file.name(), lines.line_number(), text->substr(0, shown_bytes));
            }
        }
        note_damage(report, damage);
        if (has_patterns && header_path_.empty()) {
            report.warnings.emplace_back("the offsets are stored as patterns, and may be wrong without the trace's "
                                         "header; give the raw trace, or leave _text in its folder");
        }
    }

    std::map<std::int64_t, std::string> paths_;
    std::vector<std::int64_t> ranks_;
    std::string header_path_;
    bool has_offsets_from_first_ = false;
};

/// Whether one of a file's first lines is a call.
bool is_rank_text(const std::string& path) {
    constexpr std::size_t lines_tried = 8;
    const InputFile file = InputFile::open(path);
    MemoryStream head(file.head().substr(0, 16 * KiB));
    LineReader lines(head, path);
    for (auto text = lines.next(); text && lines.line_number() <= lines_tried; text = lines.next()) {
        if (parse_line(*text)) {
            return true;
        }
    }
    return false;
}

bool has_rank_text(const std::string& folder) {
    return is_folder(folder) && has_file_like(folder, ".txt", [](const std::string& file) {
               return rank_of_file(file) && is_rank_text(file);
           });
}

} // namespace

bool is_text_trace(const std::string& path) {
    return is_folder(path) ? has_rank_text(path_in(path, "_text")) || has_rank_text(path) : is_rank_text(path);
}

std::unique_ptr<Trace> open_text_trace(const std::string& path) {
    const std::string below = path_in(path, "_text");
    return std::make_unique<TextTrace>(has_rank_text(below) ? below : path);
}

} // namespace iosage::recorder
