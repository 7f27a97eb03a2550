#include "formats/recorder/raw_trace.h"

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <numeric>

#include "base/text.h"
#include "formats/recorder/damage.h"
#include "formats/recorder/folder.h"
#include "formats/recorder/rank_events.h"
#include "formats/recorder/raw_tables.h"
#include "formats/recorder/text_trace.h"
#include "formats/recorder/timestamps.h"

namespace iosage::recorder {
namespace {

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
        const std::uint64_t calls = times.calls.value_or(times.content.size() / Timestamps::pair_bytes);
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
    explicit RawTrace(const std::string& path) : tables_(path), info_(describe_trace(tables_.header(), path)) {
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

    [[nodiscard]] const TraceInfo& info() const override { return info_; }
    [[nodiscard]] std::vector<std::string> files() const override { return tables_.sections().files(); }
    [[nodiscard]] std::size_t part_count() const override { return ranks_.size(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const std::int64_t rank = ranks_.at(part);
        std::optional<RankTables> tables;
        std::optional<Error> damage;
        try {
            tables.emplace(tables_, rank);
        } catch (const Error& error) {
            damage = error;
        }
        if (tables) {
            const OffsetPatterns patterns(pattern_ranks_.empty() ? PerPatternFunction{} : pattern_ranks_[part],
                                          tables_.header().has_offsets_from_first);
            RankEvents events(rank, patterns, catalogue, sink);
            damage = expand(*tables, tables_.header(), events);
            events.finish();
        }
        return report_on(fmt::format("{}, rank {}", info_.source, rank), damage);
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
    TraceInfo info_;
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
