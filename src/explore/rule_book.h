#pragma once

#include "base/knowledge_files.h"
#include "detect/card.h"
#include "explore/aggregate/call_filter.h"

namespace iosage::explore {

/// What a rule's condition and text know of the calls that it picks in one family of files.
struct RuleFacts {
    Totals picked;
    /// All calls on those files.
    Totals all;
    /// Of the process that moves the most; for files that go through MPI-IO, at that layer.
    double busiest_share = 0;
    double job_processes = 1;
    std::optional<double> run_seconds;
    std::string call;
};

struct Rule {
    std::string id;
    std::string title;
    std::string text;
    std::string pattern;
    CallFilter calls;
    std::vector<Expression> when;
    /// Each function is a cause of its own.
    bool per_call = false;
    /// Only the slowest thread's time beyond an even share is lost.
    bool loses_excess = false;
    /// It is shipped, and only adds a reason to the diagnosis's findings of its pattern.
    bool is_built_in = false;
    /// A built-in rule that hides the findings that it would be a reason of.
    bool is_left_out = false;

    [[nodiscard]] bool holds(const RuleFacts& facts) const;
};

/// A view of the user's: a call belongs to the first group that takes it.
struct Grouping {
    std::string name;
    std::vector<std::pair<std::string, CallFilter>> groups;
};

struct RuleBook {
    std::vector<Rule> rules;
    std::vector<Grouping> groupings;
    /// Bytes per second and thread. The time that bytes would take at this rate is not lost.
    double reference_bandwidth = 0;
    std::vector<Expression> report_if;

    [[nodiscard]] bool is_worth_reporting(double lost_seconds, std::optional<double> run_seconds) const;
};

/// knowledge/explore-rules.toml, then the user's files, whose rules replace those of the same id.
RuleBook load_rule_book(const KnowledgeFiles& knowledge, const std::vector<std::string>& paths,
                        const std::vector<detect::Card>& cards);

/// Replaces each {name} in a rule's title or text, which loading has checked.
std::string fill_in(std::string_view text, const RuleFacts& facts);

} // namespace iosage::explore
