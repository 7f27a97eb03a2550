#include "train/splits.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "base/error.h"

namespace iosage::train {
namespace {

constexpr std::array<std::string_view, 4> split_names{"given", "unseen", "group", "family"};

template <class IsTest> Fold divide(const RunList& runs, IsTest is_test) {
    Fold fold;
    for (const LabelledRun* run : runs) {
        (!run->is_weak && is_test(*run) ? fold.test : fold.train).push_back(run);
    }
    return fold;
}

std::vector<std::string> distinct(const RunList& runs, std::string LabelledRun::* key) {
    std::set<std::string> values;
    for (const LabelledRun* run : runs) {
        if (!run->is_weak) {
            values.insert(run->*key);
        }
    }
    return {values.begin(), values.end()};
}

Fold given_fold(const RunList& runs, bool only_unseen) {
    Fold fold = divide(runs, [](const LabelledRun& run) { return run.part == Part::test; });
    if (only_unseen) {
        const std::vector<std::string> groups = distinct(fold.train, &LabelledRun::group);
        const std::vector<std::string> jobs = distinct(fold.train, &LabelledRun::job);
        std::erase_if(fold.test, [&](const LabelledRun* run) {
            return std::ranges::binary_search(groups, run->group) ||
                   (!run->job.empty() && std::ranges::binary_search(jobs, run->job));
        });
    }
    if (fold.train.empty() || fold.test.empty()) {
        throw usage_error("this split leaves no runs to train on, or none to score",
                          "give the data a split column of train and test, or use --split group");
    }
    return fold;
}

std::vector<Fold> group_folds(const RunList& runs, std::size_t fold_count, int seed) {
    std::vector<std::string> groups = distinct(runs, &LabelledRun::group);
    // std::shuffle differs between standard libraries, while the generator does not.
    std::mt19937 random(static_cast<unsigned>(seed));
    for (std::size_t count = groups.size(); count > 1; --count) {
        std::swap(groups[count - 1], groups[random() % count]);
    }
    fold_count = std::min(fold_count, groups.size());
    std::map<std::string, std::size_t> fold_of;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        fold_of[groups[index]] = index % fold_count;
    }
    std::vector<Fold> folds;
    folds.reserve(fold_count);
    for (std::size_t index = 0; index < fold_count; ++index) {
        folds.push_back(divide(runs, [&](const LabelledRun& run) { return fold_of.at(run.group) == index; }));
    }
    return folds;
}

} // namespace

std::string_view name_of(SplitKind kind) {
    return split_names[static_cast<std::size_t>(kind)];
}

std::optional<SplitKind> split_named(std::string_view name) {
    const auto* found = std::ranges::find(split_names, name);
    return found == split_names.end() ? std::nullopt
                                      : std::optional(static_cast<SplitKind>(found - split_names.begin()));
}

std::vector<Fold> make_folds(const RunList& runs, SplitKind kind, std::size_t fold_count, int seed) {
    if (kind == SplitKind::given || kind == SplitKind::unseen) {
        return {given_fold(runs, kind == SplitKind::unseen)};
    }
    std::vector<Fold> folds;
    if (kind == SplitKind::group) {
        folds = group_folds(runs, fold_count, seed);
    } else {
        for (const std::string& family : distinct(runs, &LabelledRun::family)) {
            folds.push_back(divide(runs, [&](const LabelledRun& run) { return run.family == family; }));
        }
    }
    if (folds.size() < 2) {
        throw usage_error(fmt::format("all runs belong to one {}, so none can be left out", name_of(kind)),
                          fmt::format("give the data a {} column with at least two values", name_of(kind)));
    }
    return folds;
}

} // namespace iosage::train
