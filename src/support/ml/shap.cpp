#include "support/ml/forest.h"

#include <algorithm>
#include <array>

#include "base/limits.h"

namespace iosage::ml {
namespace {

/// What the splits on one feature, between the root and here, let through.
struct Condition {
    std::int32_t feature;
    /// The share of the training weight: what passes when the feature is unknown.
    double unknown;
    /// 1 if the given value passes, else 0.
    double known;
};

class Explainer {
public:
    Explainer(const Forest& forest, std::span<const float> features)
        : forest_(forest), features_(features), values_(features.size()) {
        path_.reserve(limits::tree_depth);
    }

    std::vector<double> explain() && {
        for (const std::uint32_t root : forest_.roots) {
            descend(forest_.nodes[root]);
        }
        return std::move(values_);
    }

private:
    void descend(const TreeNode& node) {
        if (node.is_leaf()) {
            credit(node.value);
            return;
        }
        const auto at =
            static_cast<std::size_t>(std::ranges::find(path_, node.feature, &Condition::feature) - path_.begin());
        const bool is_new = at == path_.size();
        if (is_new) {
            path_.push_back({node.feature, 1, 1});
        }
        const Condition before = path_[at];
        for (const std::uint32_t child : {node.below, node.above}) {
            path_[at].unknown = before.unknown * forest_.nodes[child].cover / node.cover;
            path_[at].known = child == node.next(features_) ? before.known : 0;
            descend(forest_.nodes[child]);
        }
        path_[at] = before;
        if (is_new) {
            path_.pop_back();
        }
    }

    /// A leaf is reached with the product of its conditions. The coefficient of x^k in the product of the
    /// others' (unknown + known x) sums that over all coalitions of k known features.
    void credit(double output) {
        const std::size_t players = path_.size();
        for (const Condition& own : path_) {
            std::array<double, limits::tree_depth + 1>& coefficients = coefficients_;
            coefficients[0] = 1;
            std::size_t degree = 0;
            for (const Condition& other : path_) {
                if (&other == &own) {
                    continue;
                }
                coefficients[++degree] = 0;
                for (std::size_t k = degree; k > 0; --k) {
                    coefficients[k] = coefficients[k] * other.unknown + coefficients[k - 1] * other.known;
                }
                coefficients[0] *= other.unknown;
            }
            // Shapley's weight for a coalition of k is k! (players - 1 - k)! / players!.
            double weight = 1 / static_cast<double>(players);
            double sum = coefficients[0] * weight;
            for (std::size_t k = 1; k < players; ++k) {
                weight *= static_cast<double>(k) / static_cast<double>(players - k);
                sum += coefficients[k] * weight;
            }
            values_[static_cast<std::size_t>(own.feature)] += output * (own.known - own.unknown) * sum;
        }
    }

    const Forest& forest_;
    std::span<const float> features_;
    std::vector<double> values_;
    std::vector<Condition> path_;
    std::array<double, limits::tree_depth + 1> coefficients_{};
};

} // namespace

std::vector<double> attributions(const Forest& forest, std::span<const float> features) {
    return Explainer(forest, features).explain();
}

} // namespace iosage::ml
