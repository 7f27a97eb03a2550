#include "explore/explore.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/calendar.h"
#include "base/error.h"
#include "base/glob.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "explore/character/character.h"
#include "explore/close_up.h"
#include "explore/measure.h"
#include "explore/view.h"

namespace iosage::explore {
namespace {

template <class Test> CellList cells_where(const Aggregate& aggregate, Test test) {
    CellList cells;
    cells.reserve(aggregate.cells.size());
    for (std::uint32_t index = 0; index < aggregate.cells.size(); ++index) {
        if (test(aggregate.cells[index])) {
            cells.push_back(index);
        }
    }
    return cells;
}

Dimension group_dimension(const Aggregate& aggregate, const Grouping& grouping) {
    const auto rest = static_cast<std::uint32_t>(grouping.groups.size());
    const auto groups = std::make_shared<std::vector<std::uint32_t>>(aggregate.cells.size(), rest);
    const CellList all = cells_where(aggregate, [](const Cell& /*any*/) { return true; });
    for (std::uint32_t group = rest; group-- > 0;) {
        for (const std::uint32_t index : grouping.groups[group].second.select(aggregate, all)) {
            (*groups)[index] = group;
        }
    }
    return {
        grouping.name, rest + std::size_t{1},
        [groups, first = aggregate.cells.data()](const Cell& cell) {
            return (*groups)[static_cast<std::size_t>(&cell - first)];
        },
        [&grouping, rest](std::uint32_t group) { return group == rest ? "(other)" : grouping.groups[group].first; }};
}

Error no_times_error(const Aggregate& aggregate) {
    return {ErrorKind::usage, aggregate.source, "it has counters but no events, so nothing can be asked by time",
            "leave time out; DXT_ENABLE_IO_TRACE=1 makes Darshan record events"};
}

Dimension dimension_named(const Aggregate& aggregate, const RuleBook& book, const std::string& name) {
    std::vector<std::string> known(dimension_names.begin(), dimension_names.end());
    if (name == "time" && aggregate.bin_width == 0) {
        throw no_times_error(aggregate);
    }
    if (std::count(known.begin(), known.end(), name) > 0) {
        return make_dimension(aggregate, name);
    }
    for (const Grouping& grouping : book.groupings) {
        if (grouping.name == name) {
            return group_dimension(aggregate, grouping);
        }
        known.push_back(grouping.name);
    }
    throw usage_error(fmt::format("there is no view \"{}\"", name), "use one of " + join(known, ", "));
}

/// By its name or a pattern; a file also by its last part, a process by its number, a time bin by a second within it.
std::vector<bool> subjects_matching(const Aggregate& aggregate, const Dimension& dimension, const std::string& wanted) {
    const auto number = parse_real(wanted) ? parse_real(wanted) : parse_duration(wanted);
    std::vector<bool> chosen(dimension.subject_count);
    for (std::uint32_t subject = 0; subject < chosen.size(); ++subject) {
        const std::string name = dimension.name_of(subject);
        const bool by_number = dimension.name == "time"
                                   ? number && std::floor(*number / to_seconds(aggregate.bin_width)) == subject
                                   : dimension.name == "process" && name.ends_with(' ' + wanted);
        chosen[subject] = name == wanted || base_name(name) == wanted || by_number || path_matches(wanted, name);
    }
    if (std::count(chosen.begin(), chosen.end(), true) == 0) {
        throw Error(ErrorKind::not_found, aggregate.source, fmt::format("it has no {} \"{}\"", dimension.name, wanted),
                    fmt::format("--view {} lists them", dimension.name));
    }
    return chosen;
}

/// The cells of every layer that the query's filters leave.
CellList select(const Aggregate& aggregate, const Query& query, const RuleBook& book, std::vector<std::string>& words) {
    CellList cells = cells_where(aggregate, [](const Cell& /*any*/) { return true; });
    for (const auto& [view, wanted] : query.within) {
        const Dimension dimension = dimension_named(aggregate, book, view);
        const std::vector<bool> chosen = subjects_matching(aggregate, dimension, wanted);
        std::erase_if(cells,
                      [&](std::uint32_t index) { return !chosen[dimension.subject_of(aggregate.cells[index])]; });
        words.push_back(fmt::format("{} {}", view, wanted));
    }
    for (const CallFilter& filter : query.filters) {
        if (filter.asks_for_time() && aggregate.bin_width == 0) {
            throw no_times_error(aggregate);
        }
        cells = filter.select(aggregate, cells);
        words.push_back(filter.text());
    }
    return cells;
}

std::vector<std::string> views_to_build(const Aggregate& aggregate, const Query& query, const RuleBook& book) {
    if (!query.views.empty()) {
        return query.views;
    }
    std::vector<std::string> names(dimension_names.begin(), dimension_names.end());
    std::erase_if(names, [&](const std::string& name) {
        const bool is_main =
            name == "file" || name == "process" || name == "time" || (name == "call" && !query.within.empty());
        return (query.only_main_views && !is_main) || (name == "time" && aggregate.bin_width == 0) ||
               (name == "thread" && aggregate.names.threads.size() == aggregate.names.processes.size());
    });
    std::ranges::transform(book.groupings, std::back_inserter(names), &Grouping::name);
    return names;
}

void note_shared_files(const Aggregate& aggregate, const CellList& cells, Exploration& result) {
    double balance = 0;
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        const bool is_shared = aggregate.process_of(cell).id == all_ranks;
        balance += (is_shared ? 1 : -1) * to_seconds(cell.time);
    }
    if (balance > 0) {
        result.warnings.emplace_back("of files that all ranks use, Darshan keeps only the slowest rank's part, so "
                                     "the rank balance shows the other ranks as equal");
    }
}

std::shared_ptr<const Characterisation> character_of(const Aggregate& aggregate, const CellList& cells) {
    return aggregate.bin_width > 0 ? std::make_shared<const Characterisation>(characterise(aggregate, cells)) : nullptr;
}

/// Ranks that wait in a collective call spend that time in no POSIX call.
void note_time_in_libraries(const Aggregate& aggregate, const CellList& of_all_layers, Exploration& result) {
    const double below = result.workload.totals.slowest_seconds;
    const double noticeable = std::max(below / 2, result.workload.runtime_seconds.value_or(0) / 20);
    for (const EventLayer layer : {EventLayer::mpiio, EventLayer::hdf5, EventLayer::pnetcdf, EventLayer::netcdf}) {
        if (std::ranges::count(aggregate.names.calls, layer, &Call::layer) == 0) {
            continue;
        }
        CellList cells = of_all_layers;
        std::erase_if(cells, [&](auto index) { return aggregate.call_of(aggregate.cells[index]).layer != layer; });
        const double seconds = cells.empty() ? 0 : total_of(aggregate, cells).slowest_seconds;
        if (seconds - below > noticeable) {
            result.warnings.push_back(fmt::format("these are the POSIX and STDIO calls; the {0} calls above them take "
                                                  "{1} on the slowest thread, and --layer {0} shows them",
                                                  name_of(layer), format_seconds(seconds)));
            return;
        }
    }
}

std::size_t page_limit(const std::string& view) {
    if (view == "file") {
        return 2000;
    }
    return view == "process" ? 500 : 100;
}

} // namespace

Exploration explore(const Aggregate& aggregate, const Query& query, const RuleBook& book,
                    const std::vector<detect::Card>& cards) {
    std::vector<std::string> words;
    const CellList of_all_layers = select(aggregate, query, book, words);
    std::optional<EventLayer> layer = query.layer;
    const auto is_of = [&](std::uint32_t index, std::optional<EventLayer> wanted) {
        const EventLayer own = aggregate.call_of(aggregate.cells[index]).layer;
        return wanted ? own == wanted : is_storage(own);
    };
    // A filter that leaves only calls of a higher layer asks for that layer.
    if (!layer && !words.empty() && !of_all_layers.empty() &&
        std::ranges::none_of(of_all_layers, [&](auto index) { return is_of(index, {}); })) {
        layer = aggregate.call_of(aggregate.cells[of_all_layers[0]]).layer;
    }
    CellList cells;
    cells.reserve(of_all_layers.size());
    std::ranges::copy_if(of_all_layers, std::back_inserter(cells), [&](auto index) { return is_of(index, layer); });

    Exploration result{describe_workload(aggregate, cells)};
    result.warnings = aggregate.warnings;
    result.diagnosis = aggregate.diagnosis;
    if (layer) {
        words.push_back(fmt::format("layer {}", name_of(*layer)));
    } else {
        note_time_in_libraries(aggregate, of_all_layers, result);
    }
    result.selection = join(words, "; ");
    result.bin_seconds = aggregate.bin_width > 0 ? std::optional(to_seconds(aggregate.bin_width)) : std::nullopt;
    const Timeline narrowed = words.empty() ? Timeline() : timeline_of(aggregate, cells);
    const Timeline& timeline = words.empty() ? aggregate.timeline : narrowed;
    result.phases = find_phases(timeline);
    // The rules know what is slow for I/O calls only.
    const bool can_attribute = layer < EventLayer::mpi && aggregate.knows_durations;
    const Attribution attribution =
        find_bottlenecks(aggregate, can_attribute ? cells : CellList(), book, cards, query.threads);
    const ViewBasis basis{aggregate, attribution, query.for_page};
    const std::vector<std::string> names = views_to_build(aggregate, query, book);
    run_in_order(names.size(), query.threads, [&](std::size_t index) -> Completion {
        const std::string& name = names[index];
        const std::size_t most = std::min(query.most_subjects, query.for_page ? page_limit(name) : SIZE_MAX);
        if (name != "time" || aggregate.fine_cells.empty()) {
            return
                [&, view = build_view(basis, dimension_named(aggregate, book, name),
                                      name == "layer" ? of_all_layers : cells, most)] { result.views.push_back(view); };
        }
        const CloseUp close_up(aggregate, cells, &attribution);
        return [&,
                view = build_view({close_up.aggregate, close_up.attribution}, make_dimension(close_up.aggregate, name),
                                  close_up.cells, most),
                is_estimate = close_up.is_estimate] {
            result.views.push_back(view);
            result.bin_seconds = to_seconds(aggregate.fine_width);
            result.warnings.push_back(fmt::format(
                "there are too many files to keep each one's times, so choosing by time goes by periods of {}{}",
                format_seconds(to_seconds(aggregate.bin_width)),
                is_estimate ? ", and the view by time is an estimate" : ""));
        };
    });
    result.character = character_of(aggregate, cells);
    if (query.for_page) {
        result.charts = build_charts(basis, cells, timeline);
        note_shared_files(aggregate, cells, result);
    }
    result.findings = attribution.findings;
    std::ranges::stable_sort(result.findings, std::greater(), &Bottleneck::lost_seconds);
    return result;
}

CellList cells_of_files(const Aggregate& aggregate, const std::vector<std::string_view>& paths) {
    const std::vector<std::string>& files = aggregate.names.files;
    std::vector<bool> is_among(files.size());
    for (std::size_t file = 0; file < files.size(); ++file) {
        is_among[file] = std::ranges::binary_search(paths, std::string_view(files[file]));
    }
    return cells_where(
        aggregate, [&](const Cell& cell) { return is_among[cell.file] && is_storage(aggregate.call_of(cell).layer); });
}

} // namespace iosage::explore
