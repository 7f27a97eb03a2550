#include "report/html/bottlenecks.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"

namespace iosage::html {
namespace {

void write_places(Prose& page, std::string_view label, const std::vector<Place>& places) {
    std::vector<std::string> parts;
    parts.reserve(places.size());
    for (const Place& place : places) {
        parts.push_back(fmt::format("{} ({})", place.name, format_share(place.share)));
    }
    if (!parts.empty()) {
        page.labelled_item(label, join(parts, ", "));
    }
}

void write_bottleneck(Prose& page, const Bottleneck& finding, std::size_t number) {
    page.heading(fmt::format("{}. {}", number, finding.title),
                 fmt::format("{}, severity {}", finding.id, name_of(finding.level)));
    for (const Reason& reason : finding.reasons) {
        page.item(reason.text);
    }
    page.labelled_item(
        "Cost:", fmt::format("{} lost on the slowest thread{}", format_seconds(finding.lost_seconds),
                             finding.share_of_run ? ", " + format_share(*finding.share_of_run) + " of the run" : ""));
    write_places(page, "Files:", finding.files);
    write_places(page, "Processes:", finding.processes);
    if (!finding.when.empty()) {
        page.labelled_item("When:", finding.when);
    }
    if (!finding.reasons.empty() && !finding.reasons[0].change.empty()) {
        page.labelled_item("Change:", finding.reasons[0].change);
    }
}

} // namespace

void write_bottlenecks(Prose& page, const Exploration& exploration) {
    if (exploration.findings.empty()) {
        page.paragraph(exploration.workload.totals.seconds() > 0 ? "No rule finds calls that lose real time."
                                                                 : "No verdict: there are no timed calls to judge.");
    }
    for (std::size_t index = 0; index < exploration.findings.size(); ++index) {
        write_bottleneck(page, exploration.findings[index], index + 1);
    }
}

} // namespace iosage::html
