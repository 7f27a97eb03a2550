#pragma once

#include "explore/rule_book.h"

namespace iosage::explore {

/// Which calls of an aggregate to look at, and in which views.
struct Query {
    /// Without one, POSIX and STDIO together.
    std::optional<EventLayer> layer;
    std::vector<CallFilter> filters;
    /// A view's name and one of its subjects, or a pattern for several.
    std::vector<std::pair<std::string, std::string>> within;
    /// Empty for all that the input has.
    std::vector<std::string> views;
    std::size_t most_subjects = SIZE_MAX;
    /// For the HTML report: adds the charts, and bounds the views.
    bool for_page = false;
    /// Without `views`: only file, process, time and the groupings, and after a drill-down also call.
    bool only_main_views = false;
    unsigned threads = 0;
};

/// Throws a usage Error for a view or a subject that the input lacks.
Exploration explore(const Aggregate& aggregate, const Query& query, const RuleBook& book,
                    const std::vector<detect::Card>& cards);

/// The storage calls on some files, given by their sorted names.
CellList cells_of_files(const Aggregate& aggregate, const std::vector<std::string_view>& paths);

} // namespace iosage::explore
