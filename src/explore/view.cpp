#include "explore/view.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/id_index.h"
#include "base/statistics.h"
#include "explore/measure.h"

namespace iosage::explore {
namespace {

/// Enough of a subject to rank it.
struct SubjectSummary {
    std::uint32_t subject = 0;
    double calls = 0;
    double seconds = 0;
    SlowestThread time;
    SlowestThread lost;
};

Subject describe(const ViewBasis& basis, const Dimension& dimension, const SubjectSummary& summary,
                 const CellList& cells) {
    const Aggregate& aggregate = basis.aggregate;
    Subject subject{dimension.name_of(summary.subject), total_of(aggregate, cells)};
    subject.lost_seconds = summary.lost.value();
    std::map<std::uint32_t, double> by_call;
    std::set<std::uint16_t> owners;
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        by_call[cell.kind.call()] +=
            aggregate.knows_durations ? to_seconds(cell.time) : static_cast<double>(cell.calls);
        if (basis.attribution.lost[index] > 0) {
            owners.insert(basis.attribution.owners[index]);
        }
    }
    const auto costliest = std::max_element(by_call.begin(), by_call.end(),
                                            [](const auto& a, const auto& b) { return a.second < b.second; });
    subject.costliest_call = aggregate.names.calls[costliest->first].name;
    for (const std::uint16_t owner : owners) {
        subject.findings.push_back(basis.attribution.findings[owner].id);
    }
    return subject;
}

/// It holds a tenth of what some finding loses.
bool is_notable(const ViewBasis& basis, const Subject& subject) {
    return std::ranges::any_of(basis.attribution.findings, [&](const Bottleneck& finding) {
        return subject.lost_seconds >= finding.lost_seconds / 10 &&
               std::count(subject.findings.begin(), subject.findings.end(), finding.id) > 0;
    });
}

} // namespace

View build_view(const ViewBasis& basis, const Dimension& dimension, const CellList& cells, std::size_t most_subjects,
                std::vector<CellList>* shown_cells) {
    const Aggregate& aggregate = basis.aggregate;
    IdIndex index;
    std::vector<SubjectSummary> summaries;
    std::vector<std::uint32_t> sketch_of(cells.size());
    for (std::size_t at = 0; at < cells.size(); ++at) {
        const Cell& cell = aggregate.cells[cells[at]];
        const std::uint32_t subject = dimension.subject_of(cell);
        sketch_of[at] =
            at > 0 && summaries[sketch_of[at - 1]].subject == subject ? sketch_of[at - 1] : index.insert(subject);
        summaries.resize(index.size(), {subject});
        SubjectSummary& summary = summaries[sketch_of[at]];
        summary.calls += static_cast<double>(cell.calls);
        summary.seconds += to_seconds(cell.time);
        summary.time.add(aggregate, cell.thread, to_seconds(cell.time));
        summary.lost.add(aggregate, cell.thread, basis.attribution.lost[cells[at]]);
    }
    double all_calls = 0;
    double all_time = 0;
    std::vector<std::uint32_t> order;
    for (const SubjectSummary& summary : summaries) {
        all_calls += summary.calls;
        all_time += summary.time.value();
        order.push_back(static_cast<std::uint32_t>(order.size()));
    }
    // A time bin's slowest thread is often busy for all of it, which would rank nothing.
    const bool by_sum = basis.ranks_by_sum || dimension.name == "time";
    const auto rank = [&](std::uint32_t number) {
        const SubjectSummary& summary = summaries[number];
        const double seconds = by_sum ? summary.seconds : summary.time.value();
        return std::tuple(-summary.lost.value(), aggregate.knows_durations ? -seconds : -summary.calls,
                          summary.subject);
    };
    const std::size_t shown = std::min(order.size(), most_subjects);
    std::partial_sort(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(shown), order.end(),
                      [&](auto a, auto b) { return rank(a) < rank(b); });
    std::vector<std::size_t> places(order.size(), shown);
    for (std::size_t place = 0; place < shown; ++place) {
        places[order[place]] = place;
    }
    std::vector<CellList> parts(shown);
    for (std::size_t at = 0; at < cells.size(); ++at) {
        if (const std::size_t place = places[sketch_of[at]]; place < shown) {
            parts[place].push_back(cells[at]);
        }
    }
    View view{dimension.name, summaries.size(), {}};
    for (std::size_t place = 0; place < shown; ++place) {
        const SubjectSummary& summary = summaries[order[place]];
        Subject& subject = view.subjects.emplace_back(describe(basis, dimension, summary, parts[place]));
        if (summary.time.value() > 0 && summary.calls > 0) {
            const double slope = (summary.calls / all_calls) / (summary.time.value() / all_time);
            subject.slope = slope;
            subject.angle = angle_of(slope);
        }
        if (is_notable(basis, subject)) {
            subject.level =
                std::max(level_of_share(share_of(subject.lost_seconds, aggregate.runtime_seconds.value_or(0))),
                         subject.angle ? level_of_angle(*subject.angle) : Severity::none);
        }
    }
    if (shown_cells != nullptr) {
        *shown_cells = std::move(parts);
    }
    return view;
}

} // namespace iosage::explore
