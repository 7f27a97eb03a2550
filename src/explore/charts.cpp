#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "explore/measure.h"
#include "explore/view.h"

namespace iosage::explore {
namespace {

/// These bound the size of the HTML report, whatever the job's size.
constexpr std::size_t most_rows = 128;
constexpr std::size_t most_bins = 256;
constexpr std::size_t most_bars = 256;
constexpr std::size_t drilled_subjects = 20;
constexpr std::size_t drilled_rows = 8;

std::size_t divided_up(std::size_t count, std::size_t by) {
    return (count + by - 1) / by;
}

std::string name_of_range(const std::string& first, const std::string& last) {
    constexpr std::string_view rank = "rank ";
    if (first == last) {
        return first;
    }
    return first.starts_with(rank) && last.starts_with(rank)
               ? fmt::format("ranks {}-{}", first.substr(rank.size()), last.substr(rank.size()))
               : fmt::format("{} to {}", first, last);
}

HeatGrid build_heat(const Timeline& timeline) {
    if (timeline.process_bins.empty()) {
        return {};
    }
    const std::size_t processes = timeline.processes.size();
    const std::size_t per_row = divided_up(processes, most_rows);
    const std::size_t per_bin = divided_up(timeline.bins, most_bins);
    HeatGrid heat{timeline.bin_seconds * static_cast<double>(per_bin), divided_up(timeline.bins, per_bin)};
    for (std::size_t first = 0; first < processes; first += per_row) {
        heat.rows.push_back(
            name_of_range(timeline.processes[first], timeline.processes[std::min(first + per_row, processes) - 1]));
    }
    heat.bytes_read.resize(heat.rows.size() * heat.bins);
    heat.bytes_written.resize(heat.bytes_read.size());
    heat.seconds.resize(timeline.has_seconds ? heat.bytes_read.size() : 0);
    for (const ProcessBin& process_bin : timeline.process_bins) {
        const std::size_t row = process_bin.process / per_row;
        const auto members = static_cast<double>(std::min(per_row, processes - row * per_row));
        const std::size_t at = row * heat.bins + process_bin.bin / per_bin;
        heat.bytes_read[at] += process_bin.bytes_read / members;
        heat.bytes_written[at] += process_bin.bytes_written / members;
        if (timeline.has_seconds) {
            heat.seconds[at] += process_bin.seconds / members;
        }
    }
    return heat;
}

/// Ranks without I/O are there too, as they are what makes an imbalance.
std::vector<BalanceBar> build_balance(const Aggregate& aggregate, const CellList& cells) {
    const std::vector<Process>& processes = aggregate.names.processes;
    const bool has_ranks =
        std::ranges::any_of(processes, [](const Process& process) { return process.rank.has_value(); });
    // A launcher counts as the rank that it serves.
    const auto rank_of = [&](const Process& process) {
        return process.rank || !has_ranks ? process.rank : process.effective_rank;
    };
    const bool by_rank = std::ranges::all_of(processes, [&](const Process& process) {
        return process.id == all_ranks || (rank_of(process) >= 0 && rank_of(process) < aggregate.processes);
    });
    const std::size_t count = by_rank ? static_cast<std::size_t>(aggregate.processes) : processes.size();
    std::map<std::size_t, Work> loads;
    Work everyone;
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        const std::uint32_t number = aggregate.names.threads[cell.thread].process;
        const bool is_shared = processes[number].id == all_ranks;
        Work& load = is_shared
                         ? everyone
                         : loads[by_rank ? static_cast<std::size_t>(rank_of(processes[number]).value_or(0)) : number];
        load.seconds += to_seconds(cell.time) / (is_shared ? static_cast<double>(count) : 1);
        load.bytes += static_cast<double>(cell.bytes) / (is_shared ? static_cast<double>(count) : 1);
    }
    const auto name_at = [&](std::size_t place) {
        return by_rank ? fmt::format("rank {}", place) : name_of(processes[place]);
    };
    std::vector<BalanceBar> bars;
    const std::size_t per_bar = divided_up(count, most_bars);
    for (std::size_t first = 0; first < count && !cells.empty(); first += per_bar) {
        const std::size_t end = std::min(first + per_bar, count);
        BalanceBar bar{name_of_range(name_at(first), name_at(end - 1)), everyone.seconds, everyone.seconds,
                       everyone.bytes, everyone.bytes};
        for (auto load = loads.lower_bound(first); load != loads.end() && load->first < end; ++load) {
            bar.seconds += load->second.seconds / static_cast<double>(end - first);
            bar.bytes += load->second.bytes / static_cast<double>(end - first);
            bar.most_seconds = std::max(bar.most_seconds, everyone.seconds + load->second.seconds);
            bar.most_bytes = std::max(bar.most_bytes, everyone.bytes + load->second.bytes);
        }
        bars.push_back(std::move(bar));
    }
    return bars;
}

std::vector<TargetLoad> build_targets(const Aggregate& aggregate, const CellList& cells) {
    std::vector<Work> by_file(aggregate.names.files.size());
    std::vector<double> stripes(by_file.size());
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        by_file[cell.file].bytes += static_cast<double>(cell.bytes);
        by_file[cell.file].seconds += cell.bytes > 0 ? to_seconds(cell.time) : 0;
    }
    for (const auto& [file, target] : aggregate.targets) {
        ++stripes[file];
    }
    std::map<std::int64_t, TargetLoad> loads;
    for (const auto& [file, target] : aggregate.targets) {
        if (by_file[file].bytes > 0) {
            TargetLoad& load = loads[target];
            load = {target, load.files + 1, load.bytes + by_file[file].bytes / stripes[file],
                    load.seconds + by_file[file].seconds / stripes[file]};
        }
    }
    std::vector<TargetLoad> targets;
    std::ranges::copy(std::views::values(loads), std::back_inserter(targets));
    std::ranges::stable_sort(targets, std::greater(), &TargetLoad::seconds);
    targets.resize(std::min(targets.size(), most_bars));
    std::ranges::sort(targets, {}, &TargetLoad::target);
    return targets;
}

std::vector<DrillDown> build_drill_downs(const ViewBasis& basis, const CellList& cells) {
    std::vector<Dimension> dimensions;
    for (const std::string_view name : {"file", "family", "process", "time", "call"}) {
        if (name != "time" || (basis.aggregate.bin_width > 0 && basis.aggregate.fine_cells.empty())) {
            dimensions.push_back(make_dimension(basis.aggregate, name));
        }
    }
    std::vector<DrillDown> drill_downs;
    for (const Dimension& from : std::span(dimensions).first(dimensions.size() - 1)) {
        std::vector<CellList> parts;
        const View view = build_view(basis, from, cells, drilled_subjects, &parts);
        for (std::size_t place = 0; place < parts.size(); ++place) {
            DrillDown& drill_down = drill_downs.emplace_back(DrillDown{from.name, view.subjects[place].name});
            for (const Dimension& into : dimensions) {
                if (&into != &from && into.name != "family") {
                    drill_down.views.push_back(build_view(basis, into, parts[place], drilled_rows));
                }
            }
        }
    }
    return drill_downs;
}

} // namespace

Charts build_charts(const ViewBasis& basis, const CellList& cells, const Timeline& timeline) {
    return {build_heat(timeline), build_balance(basis.aggregate, cells), build_targets(basis.aggregate, cells),
            build_drill_downs(basis, cells), basis.aggregate.resources};
}

} // namespace iosage::explore
