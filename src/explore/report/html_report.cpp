#include "explore/report/html_report.h"

#include <algorithm>

#include "base/text.h"
#include "explore/report/exploration_report.h"
#include "formats/run_label.h"
#include "render/html/encoding.h"

namespace iosage::explore {
namespace {

/// With the lead's limit, this leaves the data at least 1.2 MB of a page.
constexpr std::size_t most_section_bytes = 150'000;

/// A study's runs are named by bare numbers.
std::string name_for(const std::string& source) {
    const formats::RunLabel label = formats::label_of_run(source);
    return label.number && parse_integer(base_name(source)) ? label.text() : std::string(base_name(source));
}

/// The tables lose their cheapest rows until the data fits.
std::string page_data(const Exploration& exploration, std::size_t most_bytes) {
    std::string data;
    for (const double share_kept : {1.0, 0.8, 0.6, 0.45, 0.3, 0.2, 0.12, 0.06, 0.03, 0.01, 0.0}) {
        std::string text;
        JsonWriter json(text, JsonWriter::Layout::one_line);
        json.begin_object();
        write_chart_data(json, exploration);
        write_table_data(json, exploration, share_kept);
        json.end_object();
        data = html::for_script_element(text);
        if (data.size() <= most_bytes) {
            break;
        }
    }
    return data;
}

} // namespace

std::string render_html(const Exploration& exploration) {
    render::Document lead;
    lead.name = exploration.workload.program;
    lead.source = exploration.workload.source;
    lead.section({"verdict", "Findings", most_section_bytes});
    write_exploration_title(lead, exploration);
    write_exploration_findings(lead, exploration);
    return render_html(std::move(lead), {}, exploration);
}

std::string render_html(render::Document lead, const std::vector<std::string>& given, const Exploration& exploration) {
    const std::string name = lead.name.empty() ? name_for(lead.source) : lead.name;
    lead.name = name.empty() ? "Unnamed job" : name;
    std::vector<std::string> warnings = exploration.warnings;
    std::erase_if(warnings, [&](const std::string& warning) { return std::ranges::count(given, warning) > 0; });
    lead.section({"notes", "Notes", most_section_bytes});
    lead.notes(warnings);
    return render::as_html(lead, {report_scripts(), [&](std::size_t room) { return page_data(exploration, room); }});
}

} // namespace iosage::explore
