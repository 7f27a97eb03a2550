#include "explore/report/exploration_report.h"

#include <algorithm>
#include <numeric>

#include "explore/report/character_report.h"
#include "explore/report/exploration_rows.h"
#include "explore/report/html_report.h"
#include "render/table_writer.h"

namespace iosage::explore {
namespace {

using Layout = JsonWriter::Layout;

void write_fields(JsonWriter& json, const Row& row) {
    for (const Field& field : row) {
        render::Cell(field.value).write(json.key(field.name));
    }
}

template <class Items, class ToRow>
void write_list(JsonWriter& json, std::string_view name, const Items& items, ToRow to_row) {
    json.key(name).begin_array();
    for (const auto& item : items) {
        write_fields(json.begin_object(Layout::one_line), to_row(item));
        json.end_object();
    }
    json.end_array();
}

} // namespace

std::string exploration_json(const Exploration& exploration) {
    const Workload& workload = exploration.workload;
    const auto place_row = [](const Place& place) { return Row{{"name", place.name}, {"share", place.share}}; };
    std::string out;
    JsonWriter json(out);
    write_fields(json.begin_object().field("schema_version", render::schema_version).key("workload").begin_object(),
                 workload_row(exploration));
    json.end_object().key("findings").begin_array();
    for (const Bottleneck& finding : exploration.findings) {
        write_fields(json.begin_object(), finding_row(workload, finding));
        write_list(json, "reasons", finding.reasons, reason_row);
        write_list(json, "top_files", finding.files, place_row);
        write_list(json, "top_processes", finding.processes, place_row);
        json.end_object();
    }
    json.end_array();
    write_list(json, "phases", exploration.phases.list, phase_row);
    write_list(json, "stragglers", exploration.phases.stragglers, straggler_row);
    std::array<std::size_t, size_bin_count> bins{};
    std::iota(bins.begin(), bins.end(), 0);
    write_list(json, "sizes", bins, [&](std::size_t bin) { return size_row(workload, bin); });
    write_character_json(json.key("calls_over_time"), exploration.character.get());
    write_resemblance_json(json.key("resemblance"), exploration.resemblance.get());
    json.key("views").begin_object();
    for (const View& view : exploration.views) {
        json.key(view.name).begin_object().field("subject_count", view.subject_count);
        write_list(json, "subjects", view.subjects,
                   [&](const Subject& subject) { return subject_row(workload, subject); });
        json.end_object();
    }
    json.end_object().field("warnings", exploration.warnings).end_object();
    return out + '\n';
}

std::string exploration_csv(const Exploration& exploration) {
    std::string out;
    std::vector<render::Cell> cells{"view"};
    for (const Field& field : subject_row({}, {})) {
        cells.emplace_back(field.name);
    }
    render::append_csv_row(out, cells);
    for (const View& view : exploration.views) {
        for (const Subject& subject : view.subjects) {
            const Row row = subject_row(exploration.workload, subject);
            cells[0] = view.name;
            std::ranges::transform(row, cells.begin() + 1, &Field::value);
            render::append_csv_row(out, cells);
        }
    }
    return out;
}

std::string render_exploration(const Exploration& exploration, render::Format format, render::TextStyle style,
                               const std::vector<std::string>& page_views) {
    switch (format) {
    case render::Format::json:
        return exploration_json(exploration);
    case render::Format::csv:
        return exploration_csv(exploration);
    case render::Format::sqlite:
        return exploration_sqlite(exploration);
    case render::Format::html:
        return render_html(exploration);
    default:
        render::Document page;
        write_exploration_page(page, exploration, page_views);
        return render::as_text(page, format, style);
    }
}

} // namespace iosage::explore
