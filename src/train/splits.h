#pragma once

#include "train/labelled_run.h"

namespace iosage::train {

enum class SplitKind {
    given,  ///< The data's own train and test parts.
    unseen, ///< The same, scoring only the test runs whose group and job are not in training.
    group,  ///< Folds that keep each group together.
    family, ///< Each family in turn is left out.
};

std::string_view name_of(SplitKind kind);
std::optional<SplitKind> split_named(std::string_view name);

struct Fold {
    RunList train;
    RunList test;
};

/// Weak runs always train and never test. `seed` and `fold_count` matter only for folds by group.
std::vector<Fold> make_folds(const RunList& runs, SplitKind kind, std::size_t fold_count, int seed);

} // namespace iosage::train
