#include "explore/close_up.h"

#include <cmath>

#include "base/id_index.h"
#include "base/statistics.h"

namespace iosage::explore {
namespace {

/// Of one thread and kind of call.
struct ChosenCalls {
    double calls = 0;
    double all_calls = 0;
    double seconds = 0;
    double lost = 0;
    std::uint16_t owner = Attribution::nobody;
};

std::uint64_t key_of(const Cell& cell) {
    return std::uint64_t{cell.thread} << 32U | cell.kind.word();
}

} // namespace

CloseUp::CloseUp(const Aggregate& whole, const CellList& chosen, const Attribution* findings)
    : aggregate{.runtime_seconds = whole.runtime_seconds,
                .processes = whole.processes,
                .knows_durations = whole.knows_durations,
                .names = {{""}, whole.names.calls, whole.names.processes, whole.names.threads},
                .bin_width = whole.fine_width} {
    IdIndex index;
    std::vector<ChosenCalls> parts;
    for (const Cell& cell : whole.fine_cells) {
        const std::uint32_t number = index.insert(key_of(cell));
        parts.resize(index.size());
        parts[number].all_calls += static_cast<double>(cell.calls);
    }
    for (const std::uint32_t at : chosen) {
        ChosenCalls& part = parts[index.find(key_of(whole.cells[at])).value_or(0)];
        part.calls += static_cast<double>(whole.cells[at].calls);
        part.seconds += to_seconds(whole.cells[at].time);
        if (findings != nullptr && findings->lost[at] > 0) {
            part.lost += findings->lost[at];
            part.owner = findings->owners[at];
        }
    }
    attribution.findings = findings == nullptr ? std::vector<Bottleneck>() : findings->findings;
    for (Cell cell : whole.fine_cells) {
        const ChosenCalls& part = parts[index.find(key_of(cell)).value_or(0)];
        if (part.calls == 0) {
            continue;
        }
        if (part.calls < part.all_calls) {
            is_estimate = true;
            for (std::int64_t* figure : {&cell.calls, &cell.time, &cell.bytes}) {
                *figure = std::llround(static_cast<double>(*figure) * (part.calls / part.all_calls));
            }
        }
        cells.push_back(static_cast<std::uint32_t>(aggregate.cells.size()));
        aggregate.cells.push_back(cell);
        attribution.owners.push_back(part.owner);
        attribution.lost.push_back(to_seconds(cell.time) * share_of(part.lost, part.seconds));
    }
}

} // namespace iosage::explore
