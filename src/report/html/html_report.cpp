#include "report/html/html_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "formats/run_label.h"
#include "report/diagnose/diagnosis_report.h"
#include "report/explore/exploration_report.h"
#include "report/html/assets.h"
#include "report/html/encoding.h"
#include "report/html/html_prose.h"
#include "report/html/page_data.h"

namespace iosage {
namespace {

using html::HtmlProse;

/// Small enough to mail. The words' limits leave the data at least 1.2 MB of it.
constexpr std::size_t most_page_bytes = 2'000'000;
constexpr std::size_t most_diagnosis_bytes = 300'000;
constexpr std::size_t most_bottleneck_bytes = 150'000;
constexpr std::size_t most_warning_bytes = 150'000;

std::string findings(const JobReport* report, const Exploration& exploration) {
    if (report == nullptr) {
        HtmlProse bottlenecks(most_bottleneck_bytes);
        write_exploration_title(bottlenecks, exploration);
        write_exploration_findings(bottlenecks, exploration);
        return html::section("verdict", "Findings", std::move(bottlenecks).finish());
    }
    HtmlProse diagnosis(most_diagnosis_bytes);
    write_diagnosis_page(diagnosis, *report, false);
    return html::section("verdict", "Verdict and changes", std::move(diagnosis).finish());
}

/// Those that the diagnosis has not given already.
std::string warnings(const JobReport* report, const Exploration& exploration) {
    HtmlProse notes(most_warning_bytes);
    bool has_any = false;
    for (const std::string& warning : exploration.warnings) {
        if (report == nullptr || std::ranges::count(report->diagnosis.warnings, warning) == 0) {
            notes.paragraph(fmt::format("Note: {}.", warning));
            has_any = true;
        }
    }
    return has_any ? html::section("notes", "Notes", std::move(notes).finish()) : "";
}

/// A study's runs are named by bare numbers.
std::string name_for(const std::string& source) {
    const RunLabel label = label_of_run(source);
    return label.number && parse_integer(base_name(source)) ? label.text() : std::string(base_name(source));
}

constexpr std::string_view before_data = R"(<p id="charts" class="quiet">The charts and tables need JavaScript.</p>
</main>
<script type="application/json" id="data">)";
constexpr std::string_view page_end = "</script>\n</body>\n</html>\n";

} // namespace

std::string render_html(const JobReport* report, const Exploration& exploration) {
    // A diagnosis may have hidden the names that the workload has.
    const std::string& source = report != nullptr ? report->diagnosis.job.source : exploration.workload.source;
    const std::string& program = report != nullptr ? report->diagnosis.job.program : exploration.workload.program;
    const std::string name = program.empty() ? name_for(source) : program;
    std::string page =
        html::page_start("IOSage I/O report", name.empty() ? "Unnamed job" : name, source, html::script()) +
        findings(report, exploration) + warnings(report, exploration) + std::string(before_data);
    page += html::page_data(exploration, most_page_bytes - 1 - page.size() - page_end.size());
    page += page_end;
    return page;
}

} // namespace iosage
