#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "base/units.h"
#include "diagnose/report/diagnosis_report.h"
#include "explore/report/html_report.h"

namespace iosage::diagnose {
namespace {

std::string describe_files(const detect::NamedFiles& files) {
    const std::string count = files.count > 1 ? format_count(files.count, "file") + ", " : "";
    return fmt::format("{} ({}{})", files.pattern, count,
                       files.is_mapped ? "mapped into memory"
                                       : (files.bytes > 0 ? format_bytes(files.bytes) + " moved" : "no data"));
}

std::string describe_ranks(const detect::Finding& finding) {
    const detect::Behaviour& behaviour = finding.behaviour;
    std::vector<std::int64_t> leaders = behaviour.leading_ranks;
    std::sort(leaders.begin(), leaders.end());
    // Those who move the bytes need not be those who open the files.
    const bool is_about_opens = finding.precedence == detect::Precedence::metadata && finding.excess.data == 0;
    if (behaviour.processes == 1 || (leaders.empty() ? behaviour.active_ranks == 0 : is_about_opens)) {
        return "";
    }
    // Where ranks cannot be compared, their numbers mean nothing to the user.
    if (!behaviour.concentration) {
        return "by " + format_count(std::max(behaviour.active_ranks, 1.0), "process");
    }
    if (!leaders.empty()) {
        const bool alone = behaviour.active_ranks <= static_cast<double>(leaders.size());
        return fmt::format("{}by rank{} {}", alone ? "" : "mostly ", leaders.size() > 1 ? "s" : "",
                           fmt::join(leaders, ", "));
    }
    const bool by_all = behaviour.active_ranks == behaviour.processes && behaviour.processes > 2;
    return fmt::format("by {}{}", by_all ? "all " : "", format_count(behaviour.active_ranks, "rank"));
}

void write_files(render::Document& page, const detect::Finding& finding) {
    const std::string ranks = describe_ranks(finding);
    for (const detect::NamedFiles& files : finding.files) {
        page.item(describe_files(files) + (finding.files.size() == 1 && !ranks.empty() ? ", " + ranks : ""));
    }
    if (finding.files.size() > 1 && !ranks.empty()) {
        page.item("used " + ranks);
    }
    if (const detect::FilePlace& place = finding.place; is_shared(place.kind)) {
        page.item(fmt::format("on {}{}", title_of(place.kind),
                              place.stripe_count && place.stripe_size > 0
                                  ? fmt::format(", in {} of {}", format_count(*place.stripe_count, "stripe"),
                                                format_bytes(static_cast<double>(place.stripe_size.value_or(0))))
                                  : ""));
    }
}

std::string describe_cost(const detect::Finding& finding, const detect::JobSummary& job) {
    if (!job.has_durations) {
        return "unknown, as the trace does not time its calls";
    }
    std::string cost = format_seconds(finding.seconds);
    if (job.runtime_seconds && finding.seconds <= *job.runtime_seconds) {
        cost += fmt::format(", {} of the run", format_share(finding.seconds / *job.runtime_seconds));
    }
    return finding.unseen_cost.empty() ? cost : fmt::format("{}, plus {}", cost, finding.unseen_cost);
}

void write_gain(render::Document& page, const detect::Finding& finding, const detect::JobSummary& job) {
    if (finding.speedup) {
        page.labelled_item("Gain:",
                           fmt::format("the change should save about {}, and make the job {}",
                                       format_seconds(finding.saving_seconds), describe_speedup(*finding.speedup)));
    } else if (job.has_durations && finding.unseen_cost.empty()) {
        page.labelled_item("Gain:", "the change should save about " + format_seconds(finding.saving_seconds));
    }
}

std::string in_lower_case(std::string_view title) {
    return lower_case(title.substr(0, 1)).append(title.substr(std::min<std::size_t>(title.size(), 1)));
}

void write_call_sites(render::Document& page, const std::vector<detect::CallSite>& sites) {
    for (const detect::CallSite& site : sites) {
        const bool is_first = &site == sites.data();
        const std::string remark = site.sets_layout   ? ", which sets the chunks"
                                   : site.share > 0.9 ? ""
                                                      : fmt::format(" ({} of the time)", format_share(site.share));
        page.labelled_item(is_first ? "Where:" : "And:",
                           site.describe() + remark +
                               (is_first && site.line == 0 ? "; built with -g, it would show the line" : ""));
        if (!site.text.empty()) {
            page.code(site.text);
        }
    }
}

void write_cause(render::Document& page, const JobReport& report, const detect::Finding& finding) {
    page.heading(fmt::format("{}. {}", number_of(report.diagnosis, finding.id), finding.title),
                 finding.probability ? fmt::format("{} {:.2f}", finding.id, *finding.probability)
                 : finding.kind == detect::FindingKind::measured ? finding.id
                                                                 : "measured");
    write_files(page, finding);
    for (const detect::Evidence& evidence : finding.evidence) {
        page.item(evidence.text);
    }
    for (const detect::Finding& other : report.diagnosis.findings) {
        if (other.symptom_of == finding.id) {
            page.labelled_item("Symptom:", fmt::format("{} ({}){}", in_lower_case(other.title), other.id,
                                                       other.evidence.empty() ? "" : ": " + other.evidence[0].text));
        }
    }
    write_call_sites(page, finding.call_sites);
    if (!finding.when.empty()) {
        page.labelled_item("When:", finding.when);
    }
    page.labelled_item("Cost:", describe_cost(finding, report.diagnosis.job));
    write_gain(page, finding, report.diagnosis.job);
    write_advice_for(page, report, finding);
}

std::string describe_briefly(const detect::Finding& finding, const detect::JobSummary& job) {
    const std::string more = finding.files.size() > 1 ? " and others" : "";
    const std::string files = finding.files.empty() ? "" : fmt::format(", in {}{}", finding.files[0].pattern, more);
    const bool is_fast = finding.by_design.empty() && finding.saving_seconds < finding.seconds / 10;
    return fmt::format("Not worth changing: {}{}{}{}.", in_lower_case(finding.title), files,
                       job.has_durations ? fmt::format(" ({}{})", format_seconds(finding.seconds),
                                                       is_fast ? ", of which a change would save little" : "")
                                         : "",
                       finding.by_design.empty() ? "" : "; " + finding.by_design);
}

void write_peers(render::Document& page, const Peers& peers) {
    if (peers.jobs == 0) {
        page.paragraph("The store has too few jobs of this application, or of this size, to compare it with.");
        return;
    }
    constexpr std::array<std::string_view, 3> kinds{"of the same application and about this size",
                                                    "of the same application, at any size",
                                                    "of about this size, from any application"};
    page.heading(
        fmt::format("Among {} {}", format_count(peers.jobs, "job"), kinds[static_cast<std::size_t>(peers.kind)]));
    if (peers.throughput && peers.median_throughput && peers.faster_than) {
        page.item(fmt::format("{}/s, faster than {} of them; their median is {}/s", format_bytes(*peers.throughput),
                              format_share(*peers.faster_than), format_bytes(*peers.median_throughput)));
    }
    if (peers.io_share && peers.median_io_share) {
        page.item(fmt::format("I/O takes {} of the run; their median is {}", format_share(*peers.io_share),
                              format_share(*peers.median_io_share)));
    }
    for (const auto& [pattern, share] : peers.pattern_shares) {
        page.item(fmt::format("{} of them show {}", format_share(share), pattern));
    }
    page.gap();
}

} // namespace

std::string headline(const detect::JobSummary& job) {
    std::vector<std::string> parts;
    if (!job.program.empty()) {
        parts.push_back(job.program);
    }
    parts.push_back(format_count(job.processes, "process"));
    parts.push_back(job.runtime_seconds ? format_seconds(*job.runtime_seconds) : "run time unknown");
    if (job.io_seconds) {
        const bool has_share = job.runtime_seconds && *job.io_seconds <= *job.runtime_seconds;
        parts.push_back(
            fmt::format("I/O {}{}", format_seconds(*job.io_seconds),
                        has_share ? fmt::format(" ({})", format_share(*job.io_seconds / *job.runtime_seconds)) : ""));
    }
    if (!job.has_durations) {
        parts.emplace_back("I/O time unknown");
    }
    if (job.bytes_read && job.bytes_written) {
        // The tracer that does not time its calls does not see those of streams either.
        const bool sees_all = job.has_durations && job.is_complete;
        parts.push_back(fmt::format(
            "{}, {}", *job.bytes_read > 0 || sees_all ? "read " + format_bytes(*job.bytes_read) : "no reads seen",
            *job.bytes_written > 0 || sees_all ? "wrote " + format_bytes(*job.bytes_written) : "no writes seen"));
    }
    return join(parts, " · ");
}

render::Document diagnosis_document(const JobReport& report, bool with_source) {
    // It leaves most of a page to the charts' data.
    constexpr std::size_t most_bytes_above_charts = 300'000;
    const detect::Diagnosis& diagnosis = report.diagnosis;
    render::Document page;
    page.name = diagnosis.job.program;
    page.source = diagnosis.job.source;
    page.section(report.exploration ? render::Section{"verdict", "Verdict and changes", most_bytes_above_charts}
                                    : render::Section{"verdict"});
    page.title(with_source ? diagnosis.job.source : headline(diagnosis.job));
    if (with_source) {
        page.paragraph(headline(diagnosis.job));
    }
    std::vector<std::string> unjudged;
    for (const detect::PatternVerdict& pattern : diagnosis.patterns) {
        if (!pattern.probability) {
            unjudged.push_back(pattern.name);
        }
    }
    write_budget(page, diagnosis);
    for (const detect::Finding& finding : diagnosis.findings) {
        if (finding.worth_changing && finding.symptom_of.empty()) {
            write_cause(page, report, finding);
        }
    }
    page.gap();
    for (const detect::Finding& finding : diagnosis.findings) {
        if (!finding.worth_changing) {
            page.paragraph(describe_briefly(finding, diagnosis.job));
        }
    }
    if (!unjudged.empty() && unjudged.size() < diagnosis.patterns.size()) {
        page.paragraph(fmt::format("This input cannot show: {}.", join(unjudged, ", ")));
    }
    if (report.peers) {
        write_peers(page, *report.peers);
    }
    page.notes(diagnosis.warnings);
    write_llm_advice(page, report);
    write_pictures(page, report.pictures);
    return page;
}

std::string render_html(const JobReport& report) {
    const render::Document page = diagnosis_document(report, false);
    return report.exploration ? explore::render_html(page, report.diagnosis.warnings, *report.exploration)
                              : render::as_html(page);
}

} // namespace iosage::diagnose
