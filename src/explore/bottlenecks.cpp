#include "explore/bottlenecks.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "base/parallel.h"
#include "base/statistics.h"
#include "explore/aggregate/diagnosed_aggregate.h"
#include "explore/measure.h"

namespace iosage::explore {
namespace {

constexpr std::size_t most_places = 3;
constexpr std::size_t most_findings = 100;

/// A rule's calls in all the families where it holds.
struct RuleMatch {
    const Rule* rule = nullptr;
    std::string call;
    CellList cells;
    double lost = 0;
};

/// One level more severe if few calls take much of the time.
Severity level_of(std::optional<double> share_of_run, std::optional<double> angle) {
    const int step = angle && level_of_angle(*angle) >= Severity::very_high ? 1 : 0;
    return std::min(static_cast<Severity>(static_cast<int>(level_of_share(share_of_run.value_or(0))) + step),
                    Severity::critical);
}

class BottleneckSearch {
public:
    BottleneckSearch(const Aggregate& aggregate, const CellList& cells, const RuleBook& book,
                     const std::vector<detect::Card>& cards)
        : aggregate_(aggregate), cells_(cells), book_(book), cards_(cards),
          families_(make_dimension(aggregate, "family")), calls_(make_dimension(aggregate, "call")) {
        for (auto& [family, part] : split_by(aggregate, families_, cells)) {
            const Totals& totals = family_totals_[family] = total_of(aggregate, part);
            whole_.calls += totals.calls();
            whole_.seconds += totals.seconds();
        }
        family_mpiio_.resize(families_.subject_count);
        for (std::uint32_t index = 0; index < aggregate.cells.size(); ++index) {
            if (const Cell& cell = aggregate.cells[index]; aggregate.call_of(cell).layer == EventLayer::mpiio) {
                mpiio_.push_back(index);
                family_mpiio_[families_.subject_of(cell)].push_back(index);
            }
        }
        attribution_.owners.assign(aggregate.cells.size(), Attribution::nobody);
        attribution_.lost.assign(aggregate.cells.size(), 0);
    }

    Attribution run(unsigned threads) {
        std::vector<RuleMatch> matches;
        run_in_order(book_.rules.size(), threads, [&](std::size_t index) -> Completion {
            return [&, found = matches_of(book_.rules[index])] {
                matches.insert(matches.end(), found.begin(), found.end());
            };
        });
        std::ranges::stable_sort(matches, std::greater(), &RuleMatch::lost);
        matches.resize(std::min(matches.size(), most_findings));
        for (RuleMatch& one : matches) {
            if (!one.rule->is_built_in) {
                charge(one);
            }
        }
        if (aggregate_.diagnosis && !cells_.empty()) {
            for (const detect::Finding& finding : aggregate_.diagnosis->findings) {
                if (finding.worth_changing) {
                    place(finding, matches);
                }
            }
        }
        return std::move(attribution_);
    }

private:
    /// Before `lost_in` scales it, for a rule that loses only the excess.
    [[nodiscard]] double cost_of(const Rule& rule, const Cell& cell) const {
        const double at_reference = share_of(static_cast<double>(cell.bytes), book_.reference_bandwidth);
        return rule.loses_excess ? to_seconds(cell.time) : std::max(0.0, to_seconds(cell.time) - at_reference);
    }

    /// The slowest thread's cost, and what of it is lost.
    [[nodiscard]] std::pair<double, double> lost_in(const Rule& rule, const CellList& cells) const {
        SlowestThread slowest;
        double sum = 0;
        for (const std::uint32_t index : cells) {
            const double cost = cost_of(rule, aggregate_.cells[index]);
            slowest.add(aggregate_, aggregate_.cells[index].thread, cost);
            sum += cost;
        }
        return {slowest.value(),
                slowest.value() - (rule.loses_excess ? sum / static_cast<double>(aggregate_.processes) : 0)};
    }

    [[nodiscard]] RuleFacts facts_of(const CellList& cells, const Totals& all, const std::string& call,
                                     const CellList& above) const {
        const Totals picked = total_of(aggregate_, cells);
        // Beneath MPI-IO, a few aggregators move everything by design.
        const double bytes_above = total_of(aggregate_, above).bytes();
        const double busiest = bytes_above > all.bytes() / 2
                                   ? busiest_bytes(aggregate_, above) / bytes_above
                                   : share_of(busiest_bytes(aggregate_, cells), picked.bytes());
        return {picked, all, busiest, static_cast<double>(aggregate_.processes), aggregate_.runtime_seconds, call};
    }

    [[nodiscard]] CellList in_families(CellList cells, const std::vector<bool>& is_wanted) const {
        std::erase_if(cells, [&](auto index) { return !is_wanted[families_.subject_of(aggregate_.cells[index])]; });
        return cells;
    }

    void match(std::vector<RuleMatch>& matches, const Rule& rule, const std::string& call,
               const CellList& picked) const {
        // No part of these calls can lose more than all of them.
        if (!book_.is_worth_reporting(lost_in(rule, picked).first, aggregate_.runtime_seconds)) {
            return;
        }
        std::vector<bool> holds(families_.subject_count);
        for (const auto& [family, part] : split_by(aggregate_, families_, picked)) {
            holds[family] = rule.holds(facts_of(part, family_totals_.at(family), call, family_mpiio_[family]));
        }
        RuleMatch one{&rule, call, in_families(picked, holds)};
        one.lost = lost_in(rule, one.cells).second;
        if (book_.is_worth_reporting(one.lost, aggregate_.runtime_seconds)) {
            matches.push_back(std::move(one));
        }
    }

    [[nodiscard]] std::vector<RuleMatch> matches_of(const Rule& rule) const {
        std::vector<RuleMatch> matches;
        const CellList picked = rule.calls.select(aggregate_, cells_);
        if (!rule.per_call) {
            match(matches, rule, "", picked);
            return matches;
        }
        for (const auto& [call, part] : split_by(aggregate_, calls_, picked)) {
            match(matches, rule, calls_.name_of(call), part);
        }
        return matches;
    }

    [[nodiscard]] RuleFacts facts_of(const RuleMatch& one) const {
        std::vector<bool> is_among(families_.subject_count);
        for (const std::uint32_t index : one.cells) {
            is_among[families_.subject_of(aggregate_.cells[index])] = true;
        }
        const CellList all = in_families(cells_, is_among);
        return facts_of(one.cells, total_of(aggregate_, all), one.call, in_families(mpiio_, is_among));
    }

    [[nodiscard]] Reason reason_of(const Rule& rule, const RuleFacts& facts) const {
        const detect::Card* card = detect::find_card(cards_, rule.pattern);
        return {rule.id, fill_in(rule.text, facts), rule.pattern, card == nullptr ? "" : card->change};
    }

    [[nodiscard]] std::vector<Place> places_of(const Dimension& dimension, const CellList& cells,
                                               double seconds) const {
        std::vector<std::pair<double, std::uint32_t>> parts;
        for (const auto& [subject, part] : split_by(aggregate_, dimension, cells)) {
            double sum = 0;
            for (const std::uint32_t index : part) {
                sum += to_seconds(aggregate_.cells[index].time);
            }
            parts.emplace_back(-sum, subject);
        }
        std::sort(parts.begin(), parts.end());
        std::vector<Place> places;
        for (const auto& [negative_sum, subject] : std::views::take(parts, most_places)) {
            places.push_back({dimension.name_of(subject), share_of(-negative_sum, seconds)});
        }
        return places;
    }

    void charge(RuleMatch& one) {
        std::map<std::uint16_t, double> seconds_by_owner;
        double seconds = 0;
        for (const std::uint32_t index : one.cells) {
            seconds_by_owner[attribution_.owners[index]] += to_seconds(aggregate_.cells[index].time);
            seconds += to_seconds(aggregate_.cells[index].time);
        }
        for (const auto& [owner, taken] : seconds_by_owner) {
            if (owner != Attribution::nobody && taken >= attribution_.findings[owner].totals.seconds() / 3 &&
                taken >= seconds / 3) {
                attribution_.findings[owner].reasons.push_back(reason_of(*one.rule, facts_of(one)));
            }
        }
        std::erase_if(one.cells,
                      [&](std::uint32_t index) { return attribution_.owners[index] != Attribution::nobody; });
        const auto [cost, lost] = lost_in(*one.rule, one.cells);
        if (seconds_by_owner[Attribution::nobody] < seconds / 2 ||
            !book_.is_worth_reporting(lost, aggregate_.runtime_seconds)) {
            return;
        }
        for (const std::uint32_t index : one.cells) {
            attribution_.owners[index] = static_cast<std::uint16_t>(attribution_.findings.size());
            attribution_.lost[index] = cost_of(*one.rule, aggregate_.cells[index]) * lost / cost;
        }
        attribution_.findings.push_back(describe(one, lost));
    }

    /// Says where and when the cells' time goes.
    [[nodiscard]] Bottleneck describe(Bottleneck finding, const CellList& cells) const {
        const double run = aggregate_.runtime_seconds.value_or(0);
        finding.share_of_run = ratio(finding.lost_seconds, run);
        if (!cells.empty()) {
            const Totals& totals = finding.totals = total_of(aggregate_, cells);
            finding.angle =
                angle_of(share_of(share_of(totals.calls(), whole_.calls), share_of(totals.seconds(), whole_.seconds)));
            finding.files = places_of(families_, cells, totals.seconds());
            finding.processes = places_of(make_dimension(aggregate_, "process"), cells, totals.seconds());
            finding.when = describe_when(phases_of(aggregate_, cells), run);
        }
        finding.level = level_of(finding.share_of_run, finding.angle);
        return finding;
    }

    [[nodiscard]] Bottleneck describe(const RuleMatch& one, double lost) const {
        const RuleFacts facts = facts_of(one);
        return describe({.id = one.call.empty() ? one.rule->id : one.rule->id + ':' + one.call,
                         .title = fill_in(one.rule->title, facts),
                         .lost_seconds = lost,
                         .reasons = {reason_of(*one.rule, facts)}},
                        one.cells);
    }

    [[nodiscard]] double seconds_in(const CellList& cells) const {
        double seconds = 0;
        for (const std::uint32_t index : cells) {
            seconds += to_seconds(aggregate_.cells[index].time);
        }
        return seconds;
    }

    /// A finding of the diagnosis keeps its seconds, or under a filter the part that falls to the chosen calls.
    void place(const detect::Finding& found, const std::vector<RuleMatch>& matches) {
        const EventLayer layer = aggregate_.call_of(aggregate_.cells[cells_[0]]).layer;
        const CellList all = cells_of_finding(aggregate_, found, layer);
        CellList cells;
        std::ranges::set_intersection(all, cells_, std::back_inserter(cells));
        const double share = cells.size() == all.size() ? 1 : share_of(seconds_in(cells), seconds_in(all));
        if (constexpr double least_share = 0.01; share < least_share) {
            return;
        }
        const std::string pattern = found.pattern.value_or("");
        const detect::Card* card = detect::find_card(cards_, pattern);
        Bottleneck finding{.id = found.id,
                           .title = found.title,
                           .lost_seconds = found.saving_seconds * share,
                           .symptom_of = found.symptom_of};
        finding.reasons.push_back({found.id, found.evidence_text(), pattern, card == nullptr ? "" : card->change});
        for (const RuleMatch& one : matches) {
            RuleMatch own{one.rule, one.call};
            if (one.rule->is_built_in && one.rule->pattern == pattern) {
                std::ranges::set_intersection(one.cells, cells, std::back_inserter(own.cells));
            }
            if (!own.cells.empty() && seconds_in(own.cells) >= seconds_in(cells) / 3) {
                if (one.rule->is_left_out) {
                    return;
                }
                finding.reasons.push_back(reason_of(*one.rule, facts_of(own)));
            }
        }
        SlowestThread slowest;
        for (const std::uint32_t index : cells) {
            slowest.add(aggregate_, aggregate_.cells[index].thread, to_seconds(aggregate_.cells[index].time));
        }
        const double lost_share = std::min(1.0, share_of(finding.lost_seconds, slowest.value()));
        for (const std::uint32_t index : cells) {
            if (attribution_.owners[index] == Attribution::nobody && found.symptom_of.empty()) {
                attribution_.owners[index] = static_cast<std::uint16_t>(attribution_.findings.size());
                attribution_.lost[index] = to_seconds(aggregate_.cells[index].time) * lost_share;
            }
        }
        attribution_.findings.push_back(describe(std::move(finding), cells));
    }

    const Aggregate& aggregate_;
    const CellList& cells_;
    const RuleBook& book_;
    const std::vector<detect::Card>& cards_;
    Dimension families_;
    Dimension calls_;
    Work whole_;
    std::map<std::uint32_t, Totals> family_totals_;
    CellList mpiio_;
    std::vector<CellList> family_mpiio_;
    Attribution attribution_;
};

} // namespace

Severity level_of_share(double share_of_run) {
    int level = static_cast<int>(Severity::low);
    for (const double edge : {0.02, 0.05, 0.1, 0.25}) {
        level += share_of_run >= edge ? 1 : 0;
    }
    return static_cast<Severity>(level);
}

Severity level_of_angle(double degrees) {
    const double steps = std::clamp(std::ceil(degrees / 10) - 1, 0.0, 7.0);
    return static_cast<Severity>(static_cast<int>(Severity::critical) - static_cast<int>(steps));
}

Attribution find_bottlenecks(const Aggregate& aggregate, const CellList& cells, const RuleBook& book,
                             const std::vector<detect::Card>& cards, unsigned threads) {
    return BottleneckSearch(aggregate, cells, book, cards).run(threads);
}

} // namespace iosage::explore
