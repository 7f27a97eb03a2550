#pragma once

#include "advise/advisor.h"
#include "explore/aggregate/aggregate.h"
#include "explore/rule_book.h"
#include "workflow/rules.h"

/// The sound inputs that a fuzzed one is used with. Each is read once.
namespace iosage::fuzz {

struct Shipped {
    KnowledgeFiles knowledge;
    std::vector<detect::Card> cards = detect::load_cards(knowledge);
    detect::Detector detector{
        detect::model_from_json(knowledge.find("model.json").value_or(KnowledgeFile()).content, "model.json")};
    advise::Advisor advisor{knowledge, {}};
    explore::RuleBook rule_book = explore::load_rule_book(knowledge, {}, cards);
    workflow::Rules stage_rules{knowledge};
};
const Shipped& shipped();

/// A job of examples/scenarios/.
struct SampleJob {
    explicit SampleJob(const std::string& name);

    Profile profile;
    detect::JobView view{profile};
    detect::Diagnosis diagnosis;
    advise::JobFolder folder;
};
/// For an unknown name, WRF's restart.
SampleJob& sample_job(const std::string& name = "");

const Trace& sample_trace();
const explore::Aggregate& sample_aggregate();
const workflow::Snapshot& sample_snapshot();

} // namespace iosage::fuzz
