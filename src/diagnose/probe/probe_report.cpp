#include <fmt/format.h>

#include "core/file_system.h"
#include "diagnose/probe/probe.h"
#include "render/render.h"

namespace iosage::probe {
namespace {

/// In the order of `StorageMeasure`.
constexpr std::array<std::string_view, storage_measure_names.size()> measure_titles{
    "Create a file",
    "Open a file",
    "Stat a file",
    "Read 4 KiB",
    "Write 4 KiB",
    "Read 4 KiB from the cache",
    "Write 4 KiB to the cache",
    "Sync 4 KiB",
    "Large reads, one process",
    "Large writes, one process",
    "Large reads, all processes",
    "Large writes, all processes",
    "Writing one file, not one each",
};

std::string format_measure(StorageMeasure measure, double value) {
    if (measure == StorageMeasure::sharing_penalty) {
        return format_factor(value) + " the time";
    }
    if (measure > StorageMeasure::sync) {
        return format_bytes(value) + "/s";
    }
    const double shown = value * (value < 1e-3 ? 1e6 : 1e3);
    return fmt::format("{:.{}f} {}", shown, shown < 10 ? 1 : 0, value < 1e-3 ? "µs" : "ms");
}

void write_probe_page(render::Document& page, const ProbeResult& result) {
    const StorageProfile& profile = result.profile;
    const StorageKind kind = storage_kind(profile.type);
    page.title(fmt::format("{} · {} · {} on {} · probed in {}, with up to {}", profile.mount,
                           kind > StorageKind::other ? title_of(kind) : profile.type,
                           format_count(profile.processes, "process"),
                           profile.nodes > 1 ? format_count(profile.nodes, "node") : profile.host,
                           format_seconds(result.seconds), format_bytes(result.most_bytes)));
    page.gap();
    render::Table table{{"", "Median", "Lowest", "Highest", "Rounds"}, {}};
    for (std::size_t index = 0; index < profile.measures.size(); ++index) {
        if (const std::optional<Spread>& spread = profile.measures[index]) {
            const auto shown = [&](double value) { return format_measure(static_cast<StorageMeasure>(index), value); };
            table.rows.push_back({std::string(measure_titles[index]), shown(spread->median), shown(spread->lowest),
                                  shown(spread->highest), std::to_string(spread->rounds)});
        }
    }
    page.table(std::move(table));
    page.notes(profile.warnings);
}

} // namespace

std::string render_probe(const ProbeResult& result, render::Format format, render::TextStyle style) {
    return render::render<ProbeResult>(
        result, format, style, write_probe_page, [](JsonWriter& json, const ProbeResult& own) {
            write_storage_profile(json.begin_object().field("schema_version", render::schema_version), own.profile);
            json.end_object();
        });
}

} // namespace iosage::probe
