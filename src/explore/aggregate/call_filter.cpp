#include "explore/aggregate/call_filter.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "core/file_family.h"
#include "core/summarise/scan.h"

namespace iosage::explore {
namespace {

using Type = Expression::Type;

/// Those from `layer` on depend on a cell's kind alone.
enum Field : std::size_t {
    file,
    name,
    folder,
    rank,
    pid,
    node,
    application,
    time,
    layer,
    call,
    operation,
    size,
    small,
    random,
    collective,
    failed,
    field_count
};

constexpr std::array<Expression::Variable, field_count> variables{{{"file", Type::text},
                                                                   {"name", Type::text},
                                                                   {"folder", Type::text},
                                                                   {"rank"},
                                                                   {"pid"},
                                                                   {"node", Type::text},
                                                                   {"application", Type::text},
                                                                   {"time", Type::seconds},
                                                                   {"layer", Type::text, event_layer_names},
                                                                   {"call", Type::text},
                                                                   {"operation", Type::text, operation_names},
                                                                   {"size"},
                                                                   {"small"},
                                                                   {"random"},
                                                                   {"collective"},
                                                                   {"failed"}}};

std::array<Expression::Value, field_count> values_of(const Aggregate& aggregate, const Cell& cell) {
    const std::string& path = aggregate.names.files[cell.file];
    const Process& process = aggregate.process_of(cell);
    const Call& function = aggregate.call_of(cell);
    const bool transfers = is_transfer(function.operation);
    const auto truth = [](bool holds) { return Expression::Value{holds ? 1.0 : 0.0}; };
    const double top_size = cell.kind.size_bin() < size_bin_edges.size()
                                ? static_cast<double>(size_bin_edges[cell.kind.size_bin()])
                                : INFINITY;
    return {{{0, path},
             {0, base_name(path)},
             {0, folder_of_path(path)},
             {process.rank ? static_cast<double>(*process.rank) : NAN},
             {static_cast<double>(process.id)},
             {0, process.node},
             {0, process.application},
             {to_seconds(aggregate.bin_width) * cell.bin},
             {0, name_of(function.layer)},
             {0, function.name},
             {0, name_of(function.operation)},
             {transfers ? top_size : NAN},
             truth(transfers && cell.kind.is_small() && !cell.kind.has_failed()),
             truth(cell.kind.is_random()),
             truth(function.is_collective),
             truth(cell.kind.has_failed())}};
}

} // namespace

CallFilter::CallFilter(std::string_view condition, std::string_view subject)
    : expression_(condition, variables, subject) {}

bool CallFilter::asks_for_time() const {
    return std::ranges::count(expression_.variables(), time) > 0;
}

CellList CallFilter::select(const Aggregate& aggregate, const CellList& cells) const {
    const bool goes_by_kind = std::ranges::all_of(expression_.variables(), [](auto field) { return field >= layer; });
    // There are few kinds and many cells.
    std::vector<std::optional<bool>> verdicts(
        CallKind(static_cast<std::uint32_t>(aggregate.names.calls.size()), 0, false, false).word());
    CellList chosen;
    for (const std::uint32_t index : cells) {
        const Cell& cell = aggregate.cells[index];
        std::optional<bool>& verdict = verdicts[cell.kind.word()];
        if (!verdict || !goes_by_kind) {
            verdict = expression_.holds(values_of(aggregate, cell));
        }
        if (*verdict) {
            chosen.push_back(index);
        }
    }
    return chosen;
}

} // namespace iosage::explore
