#include "explore/report/html_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "explore/report/exploration_report.h"
#include "explore/report/page_data.h"
#include "formats/run_label.h"
#include "render/html/assets.h"
#include "render/html/encoding.h"
#include "render/html/html_prose.h"

namespace iosage::explore {
namespace {

using html::HtmlProse;

/// Small enough to mail. The words' limits leave the data at least 1.2 MB of it.
constexpr std::size_t most_page_bytes = 2'000'000;
constexpr std::size_t most_bottleneck_bytes = 150'000;
constexpr std::size_t most_warning_bytes = 150'000;

/// Those that the lead has not given already.
std::string warnings(const PageLead& lead, const Exploration& exploration) {
    HtmlProse notes(most_warning_bytes);
    bool has_any = false;
    for (const std::string& warning : exploration.warnings) {
        if (std::ranges::count(lead.warnings, warning) == 0) {
            notes.paragraph(fmt::format("Note: {}.", warning));
            has_any = true;
        }
    }
    return has_any ? html::section("notes", "Notes", std::move(notes).finish()) : "";
}

/// A study's runs are named by bare numbers.
std::string name_for(const std::string& source) {
    const formats::RunLabel label = formats::label_of_run(source);
    return label.number && parse_integer(base_name(source)) ? label.text() : std::string(base_name(source));
}

constexpr std::string_view before_data = R"(<p id="charts" class="quiet">The charts and tables need JavaScript.</p>
</main>
<script type="application/json" id="data">)";
constexpr std::string_view page_end = "</script>\n</body>\n</html>\n";

} // namespace

std::string render_html(const Exploration& exploration) {
    HtmlProse findings(most_bottleneck_bytes);
    write_exploration_title(findings, exploration);
    write_exploration_findings(findings, exploration);
    return render_html({.source = exploration.workload.source,
                        .program = exploration.workload.program,
                        .section = html::section("verdict", "Findings", std::move(findings).finish())},
                       exploration);
}

std::string render_html(const PageLead& lead, const Exploration& exploration) {
    const std::string name = lead.program.empty() ? name_for(lead.source) : lead.program;
    std::string page =
        html::page_start("IOSage I/O report", name.empty() ? "Unnamed job" : name, lead.source, html::script()) +
        lead.section + warnings(lead, exploration) + std::string(before_data);
    page += page_data(exploration, most_page_bytes - 1 - page.size() - page_end.size());
    page += page_end;
    return page;
}

} // namespace iosage::explore
