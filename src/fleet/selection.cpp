#include "fleet/selection.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/numbering.h"
#include "base/text.h"
#include "fleet/job_row.h"
#include "fleet/schema.h"

namespace iosage::fleet {

bool Filter::is_set() const {
    return since || until || !users.empty() || !applications.empty() || !patterns.empty() || least_processes > 0 ||
           least_bytes > 0 || !verdicts.empty();
}

std::string Filter::condition(sqlite::Row& values) const {
    std::vector<std::string> conditions{is_cleaned ? "dropped IS NULL" : "1"};
    const auto require = [&](bool is_wanted, const char* condition, sqlite::Value value) {
        if (is_wanted) {
            conditions.emplace_back(condition);
            values.push_back(std::move(value));
        }
    };
    const auto key_of_day = [](std::int64_t day) { return make_key(static_cast<double>(day) * seconds_per_day, 0); };
    require(since.has_value(), "key >= ?", key_of_day(since.value_or(0)));
    require(until.has_value(), "start_time IS NOT NULL AND key < ?", key_of_day(until.value_or(0) + 1));
    require(least_processes > 0, "processes >= ?", least_processes);
    require(least_bytes > 0, "bytes_read + bytes_written >= ?", least_bytes);
    for (const auto& [texts, condition] :
         {std::pair(&users, "user GLOB ?"), std::pair(&applications, "application GLOB ?"),
          std::pair(&verdicts, "ifnull(verdict, iif(model = '', '', 'outdated')) = ?"),
          std::pair(&patterns, R"(instr(patterns, '"' || ? || '"'))")}) {
        if (!texts->empty()) {
            conditions.push_back(fmt::format("({})", join(std::vector<std::string>(texts->size(), condition), " OR ")));
            values.insert(values.end(), texts->begin(), texts->end());
        }
    }
    return join(conditions, " AND ");
}

sqlite::Statement Filter::select(const Store& store, std::string_view columns) const {
    sqlite::Row values;
    const std::string query = fmt::format("SELECT {} FROM jobs WHERE {} ORDER BY key", columns, condition(values));
    return store.database().query(query, std::move(values));
}

sqlite::Statement Filter::select_with_history(const Store& store, std::string_view columns, std::int64_t days) const {
    const Filter period{.since = since ? std::optional(*since - days) : std::nullopt, .until = until};
    sqlite::Row values;
    const std::string passes = condition(values);
    const std::string query =
        fmt::format("SELECT {}, {} FROM jobs WHERE {} ORDER BY key", columns, passes, period.condition(values));
    return store.database().query(query, std::move(values));
}

Aliases::Aliases(const Store& store) : hides_(true) {
    std::array<Numbering, 2> names;
    std::array<std::vector<std::pair<std::size_t, std::uint32_t>>, 2> counts;
    for (auto rows = Filter().select(store, "user, application"); rows.next();) {
        for (std::size_t kind = 0; kind < names.size(); ++kind) {
            const std::uint32_t number = names[kind].number_of(rows.text(static_cast<int>(kind)));
            counts[kind].resize(names[kind].size(), {0, number});
            ++counts[kind][number].first;
        }
    }
    for (std::size_t kind = 0; kind < names.size(); ++kind) {
        // Not by name, whose order would give names away.
        std::stable_sort(counts[kind].begin(), counts[kind].end(), [](auto a, auto b) { return a.first > b.first; });
        Names& aliases = kind == 0 ? users_ : applications_;
        for (const auto& [count, number] : counts[kind]) {
            const std::string alias = fmt::format("{}_{}", kind == 0 ? "user" : "app", aliases.size() + 1);
            aliases.emplace(names[kind][number], alias);
        }
    }
}

std::string Aliases::alias(const Names& names, std::string_view name) const {
    if (!hides_ || name.empty()) {
        return std::string(name);
    }
    const auto found = names.find(name);
    return found == names.end() ? "(hidden)" : found->second;
}

std::string Aliases::file_system(const Numbering& mounts, std::uint32_t number) const {
    return hides_ && !mounts[number].empty() ? fmt::format("file_system_{}", number + 1) : std::string(mounts[number]);
}

void Aliases::hide(sqlite::Row& job) const {
    if (!hides_) {
        return;
    }
    for (const auto& [place, names] :
         {std::pair(column::user, &users_), std::pair(column::application, &applications_)}) {
        if (auto* name = std::get_if<std::string>(&job[place])) {
            *name = alias(*names, *name);
        }
    }
    for (const auto place : {column::source, column::user_id, column::slow_targets, column::file_system,
                             column::costly_files, column::costly_software}) {
        job[place] = sqlite::Value();
    }
}

} // namespace iosage::fleet
