#pragma once

#include "base/expression.h"
#include "base/knowledge_files.h"
#include "workflow/snapshot.h"

namespace iosage::workflow {

inline constexpr std::string_view undetermined = "undetermined";

enum class Confidence : std::uint8_t { low, medium, high };
inline constexpr std::array<std::string_view, 3> confidence_names{"low", "medium", "high"};

/// What holds a stage back.
struct Judgement {
    /// A class's name, or `undetermined`.
    std::string bottleneck{undetermined};
    Confidence confidence = Confidence::low;
    std::string explanation;
    /// Each "name: value", from the snapshot.
    std::vector<std::string> key_signals;
    /// Why the confidence is not high.
    std::vector<std::string> doubts;
    /// Classes that the metrics fit too.
    std::vector<std::string> also;
    /// If undetermined, the metrics that would settle it, the most telling first.
    std::vector<MetricName> missing;

    [[nodiscard]] bool is_determined() const { return bottleneck != undetermined; }
    [[nodiscard]] bool is_compute_bound() const { return bottleneck == "compute_bound"; }
};

/// What the remedy of a class takes off a task's time, at best.
enum class FixEffect : std::uint8_t { all_time, io_time, imbalance, stalls };

struct BottleneckClass {
    std::string name;
    std::string title;
    /// A definition that names the telling metrics.
    std::string meaning;
    std::string remedy;
    FixEffect fix_effect = FixEffect::all_time;
};

/// The classes of bottleneck, and the rules that tell them from a snapshot's values.
class Rules {
public:
    /// The variables of its conditions are the `metrics`. A condition is known if all that it names are.
    struct Rule {
        std::string bottleneck;
        /// All must be known to hold.
        std::vector<Expression> when;
        /// None may be known to hold.
        std::vector<Expression> unless;
        /// What it cannot be sure of even so; empty if nothing.
        std::string doubt;
    };

    explicit Rules(const KnowledgeFiles& knowledge);

    /// By the first rule that holds. The snapshot should be completed.
    [[nodiscard]] Judgement judge(const Snapshot& snapshot) const;

    /// Whether rules tell the two classes by the same metrics, and so only by their values.
    [[nodiscard]] bool are_siblings(std::string_view one, std::string_view other) const;
    /// Whether the metrics fit a sibling of the class, and not the class itself. The snapshot should be completed.
    [[nodiscard]] bool contradicts(const Snapshot& snapshot, std::string_view bottleneck) const;

    [[nodiscard]] const std::vector<BottleneckClass>& classes() const { return classes_; }
    /// Null if there is none of that name.
    [[nodiscard]] const BottleneckClass* find(std::string_view name) const;

private:
    std::vector<BottleneckClass> classes_;
    std::vector<Rule> rules_;
};

} // namespace iosage::workflow
