#include "advise/anonymiser.h"

namespace iosage::advise {
namespace {

void hide_in_finding(detect::Finding& finding, Anonymiser& anonymiser) {
    const auto hide = [&](std::string& name) { name = anonymiser.hide_name(name); };
    for (detect::NamedFiles& files : finding.files) {
        hide(files.pattern);
    }
    hide(finding.place.mount);
    anonymiser.learn_hosts(finding.slow_nodes);
    std::ranges::for_each(finding.slow_nodes, hide);
    for (detect::Evidence& evidence : finding.evidence) {
        // A data set's name need not look like a path.
        const std::string set = finding.data_set ? finding.data_set->name : "";
        if (const std::size_t at = evidence.text.find(", " + set + ", "); !set.empty() && at != std::string::npos) {
            evidence.text.replace(at + 2, set.size(), anonymiser.hide_name(set));
        }
        evidence.text = anonymiser.hide_in_prose(evidence.text);
    }
    if (finding.data_set) {
        hide(finding.data_set->name);
    }
    for (detect::CallSite& site : finding.call_sites) {
        hide(site.file);
        hide(site.function);
        site.text.clear();
    }
}

} // namespace

void hide_names(detect::Diagnosis& diagnosis, Anonymiser& anonymiser) {
    const auto hide = [&](std::string& name) { name = anonymiser.hide_name(name); };
    for (std::string* name : {&diagnosis.job.source, &diagnosis.job.program, &diagnosis.job.command}) {
        hide(*name);
    }
    for (detect::Finding& finding : diagnosis.findings) {
        hide_in_finding(finding, anonymiser);
    }
    for (detect::CommandTime& time : diagnosis.commands) {
        hide(time.command);
        hide(time.place.file);
        time.place.text.clear();
    }
    const auto hide_place = [&](detect::Reference& reference) {
        hide(reference.mount);
        hide(reference.probe_host);
    };
    std::ranges::for_each(diagnosis.references, hide_place);
    if (diagnosis.budget.reference) {
        hide_place(*diagnosis.budget.reference);
    }
    if (diagnosis.projection) {
        hide(diagnosis.projection->storage.mount);
    }
    for (detect::BudgetLine& line : diagnosis.budget.lines) {
        if (!line.files.starts_with('(')) {
            hide(line.files);
        }
    }
}

} // namespace iosage::advise
