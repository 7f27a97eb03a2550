#include "render/explorations.h"

#include <fmt/format.h>

namespace iosage::testing {
namespace {

/// With all digits in use, as measured numbers have them.
explore::Totals totals_of(std::size_t place) {
    const double scale = 1 / (1.37 + static_cast<double>(place));
    const auto work = [&](double weight, double bytes) {
        return explore::Work{.calls = 7e6 * weight * scale, .bytes = bytes * scale, .seconds = 911 * weight * scale};
    };
    return {.reads = work(1, 3e12),
            .writes = work(3, 9e12),
            .syncs = work(0.2, 0),
            .metadata = work(0.7, 0),
            .small_reads = work(0.5, 1e9),
            .small_writes = work(2, 1e9),
            .random = work(0.1, 1e9),
            .slowest_seconds = 77 * scale,
            .files = 100'000 / (place + 1),
            .processes = 100'000};
}

explore::View view_of(const std::string& name, std::size_t rows, const std::string& name_part) {
    explore::View view{.name = name, .subject_count = 100'000};
    const bool has_long_names = name == "file" || name == "process";
    for (std::size_t place = 0; place < rows; ++place) {
        view.subjects.push_back({.name = fmt::format("/scratch/{}{}.{}", name, has_long_names ? name_part : "", place),
                                 .totals = totals_of(place),
                                 .costliest_call = "write",
                                 .lost_seconds = totals_of(place).slowest_seconds / 3,
                                 .level = explore::Severity::high,
                                 .findings = {"small_writes"}});
    }
    return view;
}

void add_views(explore::Exploration& exploration, const std::string& name_part) {
    exploration.views = {view_of("file", 2000, name_part), view_of("process", 500, name_part)};
    for (const char* name : {"time", "family", "folder", "node", "application", "layer", "call", "stage"}) {
        exploration.views.push_back(view_of(name, 100, name_part));
    }
    for (std::size_t view = 0; view < 4; ++view) {
        for (std::size_t place = 0; place < 20; ++place) {
            explore::DrillDown drill_down{exploration.views[view].name, exploration.views[view].subjects[place].name};
            for (const explore::View& other : exploration.views) {
                if (other.name != drill_down.view) {
                    drill_down.views.push_back(view_of(other.name, 8, name_part));
                }
            }
            exploration.charts.drill_downs.push_back(drill_down);
        }
    }
}

void add_charts(explore::Charts& charts, const std::string& name_part) {
    charts.heat = {.bin_seconds = 2.5, .bins = 256};
    for (std::size_t row = 0; row < 128; ++row) {
        charts.heat.rows.push_back(fmt::format("ranks {}-{}{}", row * 782, row * 782 + 781, name_part));
        for (std::size_t bin = 0; bin < charts.heat.bins; ++bin) {
            const explore::Totals cell = totals_of(9000 + row * (bin % 24) * 97);
            const double is_busy = bin % 24 < (row == 40 ? 11 : 6) ? 1 : 0;
            charts.heat.bytes_read.push_back(cell.reads.bytes * is_busy);
            charts.heat.bytes_written.push_back(cell.writes.bytes * is_busy);
            charts.heat.seconds.push_back(cell.seconds() * is_busy);
        }
    }
    for (std::size_t bar = 0; bar < 256; ++bar) {
        const explore::Totals mean = totals_of(100 + bar * 37 % 41);
        charts.balance.push_back({fmt::format("ranks {}-{}{}", bar * 391, bar * 391 + 390, name_part), mean.seconds(),
                                  mean.seconds() * 1.3, mean.bytes(), mean.bytes() * 1.1});
        charts.targets.push_back({static_cast<std::int64_t>(bar), 390.625, mean.bytes(), mean.seconds()});
    }
}

} // namespace

explore::Exploration largest_exploration(const std::string& name_part) {
    explore::Exploration exploration;
    exploration.workload = {.source = "trace" + name_part,
                            .format = "DFTracer",
                            .program = "solver" + name_part,
                            .runtime_seconds = 640,
                            .events = 3e7,
                            .processes = 100'000,
                            .totals = totals_of(0),
                            .read_sizes = {0, 1e5, 2e6, 4e5, 2e6},
                            .write_sizes = {3e6, 7e6, 1e6, 0, 0, 4e6},
                            .overlap = explore::Overlap{9000, 3000, 2100, 41}};
    exploration.findings = {{.id = "small_writes",
                             .title = "Small writes",
                             .level = explore::Severity::high,
                             .lost_seconds = 32,
                             .share_of_run = 0.05,
                             .reasons = {{.text = "67% of the writes are small"}},
                             .files = {{"/scratch/file" + name_part, 0.75}},
                             .processes = {{"rank 31300" + name_part, 0.5}},
                             .when = "in 11 phases, every 60 s"}};
    for (int phase = 0; phase < 11; ++phase) {
        exploration.phases.list.push_back({60.0 * phase, 60.0 * phase + 27.5, 1e11, 3e11, 100'000});
    }
    exploration.phases.period_seconds = 60;
    exploration.phases.stragglers = {{"rank 31300" + name_part, 11, 137.5}};
    add_views(exploration, name_part);
    add_charts(exploration.charts, name_part);
    return exploration;
}

} // namespace iosage::testing
