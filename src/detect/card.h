#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/embedded.h"
#include "base/knowledge_files.h"
#include "detect/amounts.h"

namespace iosage::detect {

/// What is known about a pattern, apart from its model: knowledge/patterns/NAME.toml.
struct Card {
    std::string name;
    int order = INT32_MAX;
    /// A finding's headline.
    std::string title;
    std::string meaning;
    std::string inducing_call;
    std::string before;
    std::string after;
    std::string change;
    /// A: the same data. B: another layout. C: less data or durability.
    std::string change_class = "A";
    std::vector<std::string> not_when;

    /// The files with the most of this are the ones that a finding names.
    Amount ranking_amount = Amount::bytes;
    /// The pattern accounts for its files' metadata time, not all their time.
    bool costs_only_metadata_time = false;
    /// With a single busy rank, the cost includes a gather that no log shows.
    bool may_hide_a_gather = false;
    /// The cost includes the files that a partial log lacks.
    bool grows_with_files = false;
};

/// Every registered pattern, in their cards' order.
std::vector<Card> load_cards(const KnowledgeFiles& knowledge);

/// The same, and then those of the measured causes, which have no classifier: knowledge/causes/NAME.toml.
std::vector<Card> load_all_cards(const KnowledgeFiles& knowledge);

std::vector<std::string> pattern_names(const std::vector<Card>& cards);
const Card* find_card(const std::vector<Card>& cards, std::string_view name);

/// The files of helpers/workloads/. The build generates the definition.
std::span<const EmbeddedFile> workload_sources();

/// The card's own, or else the statement below the workload program's comment "Induces PATTERN, HOW". May be empty.
std::string inducing_call_of(const Card& card);

} // namespace iosage::detect
