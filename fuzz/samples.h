#pragma once

#include "advise/advisor.h"
#include "explore/aggregate.h"
#include "explore/rule_book.h"
#include "workflow/rules.h"

/// The sound inputs that a fuzzed one is used with. Each is read once.
namespace iosage::fuzz {

struct Shipped {
    KnowledgeFiles knowledge;
    std::vector<Card> cards = load_cards(knowledge);
    Detector detector{model_from_json(knowledge.find("model.json").value_or(KnowledgeFile()).content, "model.json")};
    Advisor advisor{knowledge, {}};
    RuleBook rule_book = load_rule_book(knowledge, {}, cards);
    workflow::Rules stage_rules{knowledge};
};
const Shipped& shipped();

/// A job of scenarios/.
struct SampleJob {
    explicit SampleJob(const std::string& name);

    Profile profile;
    JobView view{profile};
    Diagnosis diagnosis;
    JobFolder folder;
};
/// For an unknown name, WRF's restart.
SampleJob& sample_job(const std::string& name = "");

const Trace& sample_trace();
const Aggregate& sample_aggregate();
const workflow::Snapshot& sample_snapshot();

} // namespace iosage::fuzz
