#include "diagnose/report/diagnosis_html.h"

#include "diagnose/report/diagnosis_report.h"
#include "explore/report/html_report.h"
#include "render/html/assets.h"
#include "render/html/html_prose.h"

namespace iosage::diagnose {

std::string render_html(const JobReport& report) {
    // It leaves the charts' data most of a page that is small enough to mail.
    constexpr std::size_t most_bytes = 300'000;
    html::HtmlProse words(most_bytes);
    write_diagnosis_page(words, report, false);
    return render_html({.source = report.diagnosis.job.source,
                        .program = report.diagnosis.job.program,
                        .section = html::section("verdict", "Verdict and changes", std::move(words).finish()),
                        .warnings = report.diagnosis.warnings},
                       *report.exploration);
}

} // namespace iosage::diagnose
