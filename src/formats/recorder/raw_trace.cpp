#include <fmt/format.h>

#include <array>
#include <cstring>
#include <filesystem>
#include <map>
#include <numeric>

#include "base/inflate.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/recorder/bounds.h"
#include "formats/recorder/damage.h"
#include "formats/recorder/folder.h"
#include "formats/recorder/rank_events.h"
#include "formats/recorder/raw_tables.h"
#include "formats/recorder/trace.h"

namespace iosage::recorder {
namespace {

/// A thread's call may be stored after one that started later, and its step back wraps around. Only the top
/// sixteenth of the range (27 s by default) is read so, because a pause of minutes is at least as common.
constexpr std::int64_t longest_step_back = std::int64_t{1} << 28;
constexpr std::int64_t most_ticks = std::int64_t{1} << 62;

/// Streams the times of one rank's calls.
class Timestamps {
public:
    struct Interval {
        Nanoseconds start = 0;
        Nanoseconds duration = 0;
    };

    Timestamps(Section content, bool is_compressed, double tick_seconds)
        : content_(std::move(content)), stored_(content_.stream()), inflated_(stored_, Codec::zlib, content_.name()),
          source_(is_compressed ? static_cast<Stream&>(inflated_) : stored_), tick_seconds_(tick_seconds),
          buffer_(32 * KiB) {}

    /// Empty at the end, or where the file is damaged.
    std::optional<Interval> next() {
        if (filled_ - position_ < time_pair_bytes) {
            refill();
            if (filled_ < time_pair_bytes) {
                return std::nullopt;
            }
        }
        // Both count from the start of the call before.
        std::array<std::uint32_t, 2> pair{};
        std::memcpy(pair.data(), &buffer_[position_], time_pair_bytes);
        position_ += time_pair_bytes;
        const auto [start, end] = pair;
        const std::int64_t signed_start = static_cast<std::int32_t>(start);
        const bool steps_back = signed_start < 0 && -signed_start <= std::min(longest_step_back, start_ticks_);
        start_ticks_ = std::min(start_ticks_ + (steps_back ? signed_start : std::int64_t{start}), most_ticks);
        return Interval{bounded_time(static_cast<double>(start_ticks_) * tick_seconds_),
                        bounded_time((end - start) * tick_seconds_)};
    }

    /// Why `next` gave nothing, unless it met the proper end.
    [[nodiscard]] const std::optional<Error>& damage() const { return damage_; }

private:
    void refill() {
        filled_ -= position_;
        std::memmove(buffer_.data(), buffer_.data() + position_, filled_);
        position_ = 0;
        try {
            // One read at a time, so that an error does not take the pairs before it along.
            for (std::size_t count = 1; filled_ < time_pair_bytes && count > 0 && !damage_; filled_ += count) {
                count = source_.read(std::span(buffer_).subspan(filled_));
            }
        } catch (const Error& error) {
            damage_ = error;
        }
    }

    Section content_;
    RangeStream stored_;
    InflatingStream inflated_;
    Stream& source_;
    double tick_seconds_;
    std::vector<char> buffer_;
    std::size_t position_ = 0;
    std::size_t filled_ = 0;
    std::int64_t start_ticks_ = 0;
    std::optional<Error> damage_;
};

std::optional<PerPatternFunction> count_pattern_signatures(const RawTables& tables, std::int64_t rank) {
    try {
        const auto signatures = tables.signatures(rank);
        const Grammar grammar = tables.grammar(rank, *signatures);
        PerPatternFunction counts{};
        for (const std::uint32_t id : grammar.signatures()) {
            if (const auto& pattern = (*signatures)[id].function->pattern) {
                ++counts[*pattern];
            }
        }
        return counts;
    } catch (const Error&) {
        // Reading the rank meets the same damage, and reports it.
        return std::nullopt;
    }
}

std::vector<PerPatternFunction> find_pattern_ranks(const RawTables& tables) {
    std::map<std::int64_t, std::optional<PerPatternFunction>> by_grammar;
    std::vector<std::optional<PerPatternFunction>> counts;
    for (std::int64_t rank = 0; rank < tables.header().ranks; ++rank) {
        const auto [entry, is_new] = by_grammar.try_emplace(tables.grammar_id(rank));
        if (is_new) {
            entry->second = count_pattern_signatures(tables, rank);
        }
        counts.push_back(entry->second);
    }
    return pattern_ranks(counts);
}

/// A rank's three parts, which agree on the number of calls.
struct RankTables {
    RankTables(const RawTables& tables, std::int64_t rank)
        : signatures(tables.signatures(rank)), grammar(tables.grammar(rank, *signatures)), times(tables.times(rank)) {
        // A file of timestamps that states no number may merely have been cut.
        const std::uint64_t calls = times.calls.value_or(times.content.size() / time_pair_bytes);
        if (times.calls ? calls != grammar.length() : calls > grammar.length()) {
            throw damaged(times.content.name(), fmt::format("rank {} has times for {} calls, but its grammar has {}",
                                                            rank, calls, grammar.length()));
        }
    }

    std::shared_ptr<const SignatureTable> signatures;
    Grammar grammar;
    RawTables::StoredTimes times;
};

/// Returns what kept it from the end.
std::optional<Error> expand(const RankTables& rank, const Header& header, RankEvents& events) {
    std::vector<RankEvents::Step> steps;
    steps.reserve(rank.grammar.signatures().size());
    for (const std::uint32_t id : rank.grammar.signatures()) {
        steps.push_back(events.prepare((*rank.signatures)[id]));
    }
    Timestamps times(rank.times.content, header.has_compressed_timestamps, header.tick_seconds);
    Grammar::Walk walk(rank.grammar);
    while (const auto step = walk.next()) {
        const auto interval = times.next();
        if (!interval) {
            return times.damage().value_or(cut_short(rank.times.content.name(), "the timestamps"));
        }
        events.add(steps[*step], interval->start, interval->duration);
    }
    // Reading on also reaches the checksum.
    return times.next() ? damaged(rank.times.content.name(), "there are more times than calls") : times.damage();
}

class RawTrace final : public Trace {
public:
    explicit RawTrace(const std::string& path) : tables_(path) {
        info_ = describe_trace(tables_.header(), path);
        if (tables_.header().has_blocks()) {
            ranks_.resize(static_cast<std::size_t>(tables_.header().ranks));
            std::iota(ranks_.begin(), ranks_.end(), 0);
        } else {
            ranks_ = ranks_to_read(ranks_with_timestamps(path), info_);
        }
        if (tables_.header().has_rank_patterns) {
            pattern_ranks_ = find_pattern_ranks(tables_);
        }
    }

    [[nodiscard]] std::vector<std::string> files() const override { return tables_.sections().files(); }
    [[nodiscard]] std::size_t part_count() const override { return ranks_.size(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const std::int64_t rank = ranks_.at(part);
        PartReport report{.name = fmt::format("{}, rank {}", info_.source, rank)};
        std::optional<RankTables> tables;
        try {
            tables.emplace(tables_, rank);
        } catch (const Error& error) {
            note_damage(report, error);
        }
        if (tables) {
            const OffsetPatterns patterns(pattern_ranks_.empty() ? PerPatternFunction{} : pattern_ranks_[part],
                                          tables_.header().has_offsets_from_first);
            RankEvents events(rank, patterns, catalogue, sink);
            note_damage(report, expand(*tables, tables_.header(), events));
            events.finish();
        }
        return report;
    }

private:
    static std::vector<std::int64_t> ranks_with_timestamps(const std::string& path) {
        std::vector<std::int64_t> ranks;
        for (const std::string& file : files_ending_in(path, {".ts"})) {
            if (const auto rank = rank_of_file(file)) {
                ranks.push_back(*rank);
            }
        }
        if (ranks.empty()) {
            throw damaged(path, "no rank has its file of timestamps, such as 0.ts");
        }
        return ranks;
    }

    RawTables tables_;
    std::vector<std::int64_t> ranks_;
    std::vector<PerPatternFunction> pattern_ranks_;
};

} // namespace

bool is_raw_trace(const std::string& path) {
    if (is_folder(path)) {
        const auto holds = [&](std::string_view name) { return is_file(path_in(path, name)); };
        // Without its header, a trace's text is the better copy. If there is none, opening says what is missing.
        return holds("recorder.dat") || holds("recorder.mt") || is_old_trace(path) ||
               ((holds("recorder.ts") || holds("0.cst")) && !is_text_trace(path));
    }
    const InputFile file = InputFile::open(path);
    // The mark alone could start a text file; the version's high byte could not follow it there.
    return base_name(path) == "recorder.mt" || base_name(path) == "recorder.dat" ||
           (file.head().starts_with(Sections::single_file_mark) && file.size() >= 12 && file.head()[11] == '\0');
}

std::unique_ptr<Trace> open_raw_trace(const std::string& path) {
    if (base_name(path) == "recorder.mt" && is_file(path)) {
        const std::string folder = std::filesystem::path(path).parent_path();
        return std::make_unique<RawTrace>(folder.empty() ? "." : folder);
    }
    const std::string single_file = path_in(path, "recorder.dat");
    return std::make_unique<RawTrace>(is_file(single_file) ? single_file : path);
}

} // namespace iosage::recorder
