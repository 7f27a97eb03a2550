#include "explore/hidden_names.h"

#include <algorithm>

namespace iosage::explore {
namespace {

/// Views such as time and call have no names to hide, nor have subjects such as "(other)" and "rank 3".
void hide_subject(std::string& name, std::string_view view, advise::Anonymiser& anonymiser) {
    if (view == "process" || view == "thread") {
        const std::size_t end = name.find(" pid ");
        name = end == std::string::npos ? name : anonymiser.hide_name(name.substr(0, end)) + name.substr(end);
    } else if ((view == "file" || view == "family" || view == "folder" || view == "node" || view == "application") &&
               !name.starts_with('(')) {
        name = anonymiser.hide_name(name);
    }
}

void hide_subjects(std::vector<View>& views, advise::Anonymiser& anonymiser) {
    for (View& view : views) {
        for (Subject& subject : view.subjects) {
            hide_subject(subject.name, view.name, anonymiser);
        }
    }
}

Characterisation with_hidden_names(Characterisation character, advise::Anonymiser& anonymiser) {
    for (NodeGroup& group : character.nodes) {
        hide_subject(group.first, "node", anonymiser);
        hide_subject(group.last, "node", anonymiser);
    }
    if (character.first_node) {
        hide_subject(character.first_node->name, "node", anonymiser);
    }
    return character;
}

Resemblance with_hidden_names(Resemblance resemblance, advise::Anonymiser& anonymiser) {
    for (Resemblance::Candidate& candidate : resemblance.candidates) {
        candidate.application = anonymiser.hide_name(candidate.application);
        candidate.run = anonymiser.hide_name(candidate.run);
    }
    return resemblance;
}

} // namespace

void hide_names(ComparedRuns& compared, advise::Anonymiser& anonymiser) {
    for (RunSet& set : compared.sets) {
        set.name = anonymiser.hide_name(set.name);
        for (RunSet::Run& run : set.runs) {
            run.name = anonymiser.hide_name(run.name);
            run.source = anonymiser.hide_name(run.source);
            if (run.first_node) {
                hide_subject(run.first_node->name, "node", anonymiser);
            }
            if (run.resemblance) {
                run.resemblance = with_hidden_names(*run.resemblance, anonymiser);
            }
        }
    }
    compared.selection = anonymiser.hide_in_file(compared.selection);
    for (std::string& warning : compared.warnings) {
        warning = anonymiser.hide_in_file(warning);
    }
}

void hide_names(Exploration& exploration, advise::Anonymiser& anonymiser) {
    exploration.workload.source = anonymiser.hide_name(exploration.workload.source);
    exploration.workload.program = anonymiser.hide_name(exploration.workload.program);
    hide_subjects(exploration.views, anonymiser);
    if (exploration.diagnosis) {
        advise::hide_names(*exploration.diagnosis, anonymiser);
    }
    for (Bottleneck& finding : exploration.findings) {
        if (const detect::Finding* found = exploration.diagnosis ? exploration.diagnosis->find(finding.id) : nullptr) {
            finding.reasons.at(0).text = found->evidence_text();
        }
        for (Place& place : finding.files) {
            hide_subject(place.name, "family", anonymiser);
        }
        for (Place& place : finding.processes) {
            hide_subject(place.name, "process", anonymiser);
        }
    }
    if (exploration.character) {
        exploration.character =
            std::make_shared<const Characterisation>(with_hidden_names(*exploration.character, anonymiser));
    }
    if (exploration.resemblance) {
        exploration.resemblance =
            std::make_shared<const Resemblance>(with_hidden_names(*exploration.resemblance, anonymiser));
    }
    Charts& charts = exploration.charts;
    for (DrillDown& drill_down : charts.drill_downs) {
        hide_subject(drill_down.subject, drill_down.view, anonymiser);
        hide_subjects(drill_down.views, anonymiser);
    }
    for (Straggler& straggler : exploration.phases.stragglers) {
        hide_subject(straggler.process, "process", anonymiser);
    }
    // A range of processes names two nodes.
    const auto hide_range = [&](std::string& name) {
        const std::size_t joint = std::min(name.find(" to "), name.size());
        std::string first = name.substr(0, joint);
        std::string last = name.substr(std::min(joint + 4, name.size()));
        hide_subject(first, "process", anonymiser);
        hide_subject(last, "process", anonymiser);
        name = last.empty() ? first : first + " to " + last;
    };
    std::ranges::for_each(charts.heat.rows, hide_range);
    std::ranges::for_each(charts.balance, [&](BalanceBar& bar) { hide_range(bar.name); });
    exploration.selection = anonymiser.hide_in_file(exploration.selection);
    for (std::string& warning : exploration.warnings) {
        warning = anonymiser.hide_in_file(warning);
    }
}

} // namespace iosage::explore
