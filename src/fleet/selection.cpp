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

JobQuery Filter::query(std::string columns) const {
    std::vector<std::string> conditions{"1"};
    sqlite::Row values;
    const auto require = [&](bool is_wanted, const char* condition, sqlite::Value value) {
        if (is_wanted) {
            conditions.emplace_back(condition);
            values.push_back(std::move(value));
        }
    };
    const auto key_of_day = [](std::int64_t day) {
        return std::string(start_in_key(make_key(static_cast<double>(day) * seconds_per_day, 0)));
    };
    if (until) {
        conditions.emplace_back("start_time IS NOT NULL");
    }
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
    JobQuery jobs{std::move(columns), join(conditions, " AND "), std::move(values)};
    jobs.after = since ? key_of_day(*since) : jobs.after;
    jobs.before = until ? key_of_day(*until + 1) : jobs.before;
    return jobs;
}

sqlite::Statement Filter::select(const Store& store, std::string_view columns) const {
    JobQuery jobs = query("");
    jobs.values.insert(jobs.values.end(), {jobs.after, jobs.before});
    return store.database().query(
        fmt::format("SELECT {} FROM jobs WHERE {} AND key > ? AND key < ? ORDER BY key", columns, jobs.condition),
        jobs.values);
}

JobQuery Filter::query_with_history(std::string_view columns, std::int64_t days) const {
    JobQuery passes = query("");
    passes.values.insert(passes.values.end(), {passes.after, passes.before});
    const Filter period{.since = since ? std::optional(*since - days) : std::nullopt,
                        .until = until ? std::optional(*until + days) : std::nullopt};
    JobQuery all = period.query(fmt::format("{}, {} AND key > ? AND key < ?", columns, passes.condition));
    all.values = std::move(passes.values);
    return all;
}

Aliases::Aliases(const Store& store) : hides_(true) {
    std::array<Numbering, 2> names;
    std::array<std::vector<std::pair<std::size_t, std::uint32_t>>, 2> counts;
    read_jobs(store, {"key, user, application"}, [&](const JobRow& row) {
        for (std::size_t kind = 0; kind < names.size(); ++kind) {
            const std::uint32_t number = names[kind].number_of(row.text(static_cast<int>(kind) + 1));
            counts[kind].resize(names[kind].size(), {0, number});
            ++counts[kind][number].first;
        }
    });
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
