#include "fleet/history/runs.h"

#include <algorithm>

#include "base/hash.h"
#include "fleet/schema.h"

namespace iosage::fleet {
namespace {

constexpr std::int64_t days_of_history = 180;

class RunReader {
public:
    static constexpr std::string_view columns =
        "key, job_id, user_id, user, application, start_time, processes, runtime_seconds, io_seconds, bytes_read, "
        "bytes_written, recoverable_seconds, verdict, iif(verdict IS NULL, patterns, cause), "
        "least_recoverable_seconds, most_recoverable_seconds, unexplained_seconds, lead, file_system, reference_rate";

    explicit RunReader(Runs& runs) : runs_(runs) { runs.causes.number_of(""); }

    void add(const sqlite::Statement& row) {
        const auto amount = [&](int column) {
            const double number = row.number(column);
            return number > 0 ? number : 0;
        };
        Run& run = runs_.all.emplace_back();
        row.text(key).copy(run.key.data(), run.key.size());
        run.job_id = row.integer(job_id);
        run.start_time = amount(start_time);
        run.seconds = amount(runtime);
        // In version 1, the times of threads added up, and could exceed the run's.
        run.io_seconds = run.seconds > 0 ? std::min(amount(io_seconds), run.seconds) : amount(io_seconds);
        const double written = amount(bytes_written);
        run.bytes = amount(bytes_read) + written;
        run.mostly_writes = written >= run.bytes / 2;
        run.saving = amount(saving);
        run.processes = static_cast<float>(amount(processes));
        run.program = program_of(row);
        run.file_system = runs_.file_systems.number_of(row.text(file_system));
        run.is_selected = row.integer(is_selected) != 0;
        const std::string_view name = row.text(verdict);
        if (name.empty()) {
            add_outdated(row.text(cause), run);
            return;
        }
        run.standing = static_cast<Standing>(std::ranges::find(standing_names, name) - standing_names.begin());
        run.reference_rate = static_cast<float>(amount(reference_rate));
        if (run.saving > 0) {
            run.least_saving = static_cast<float>(amount(least_saving));
            run.most_saving = static_cast<float>(amount(most_saving));
            run.cause = cause_named(row.text(cause));
        }
        run.unexplained = static_cast<float>(amount(unexplained));
        run.lead = run.unexplained > 0 ? cause_named(row.text(lead)) : 0;
    }

private:
    // clang-format off
    enum : int {
        key, job_id, user_id, user, application, start_time, processes, runtime, io_seconds, bytes_read, bytes_written,
        saving, verdict, cause, least_saving, most_saving, unexplained, lead, file_system, reference_rate, is_selected
    };
    // clang-format on

    std::uint16_t cause_named(std::string_view name) {
        const std::uint32_t number = runs_.causes.number_of(name);
        return number > UINT16_MAX ? 0 : static_cast<std::uint16_t>(number);
    }

    /// The user id counts too: names come from the logs' names, which may give two people the same.
    std::uint32_t program_of(const sqlite::Statement& row) {
        const Program program{runs_.users.number_of(row.text(user)),
                              runs_.applications.number_of(row.text(application))};
        const std::uint32_t number =
            programs_.insert(mix(mix(0, std::uint64_t{program.user} << 32U | program.application),
                                 static_cast<std::uint64_t>(row.integer(user_id))));
        if (number == runs_.programs.size()) {
            runs_.programs.push_back(program);
        }
        return number;
    }

    /// Version 1 stored the most that its findings could save.
    void add_outdated(std::string_view patterns, Run& run) {
        run.standing = patterns.empty() ? Standing::undiagnosed : Standing::outdated;
        run.most_saving = static_cast<float>(run.saving);
        while (const auto found = run.saving > 0 && run.cause == 0 ? take_pattern(patterns) : std::nullopt) {
            if (found->is_worth_changing && found->name != detect::slow_target_id) {
                run.cause = cause_named(found->name);
            }
        }
    }

    Runs& runs_;
    IdIndex programs_;
};

} // namespace

Runs read_runs(const Store& store, const Filter& filter) {
    Runs runs;
    RunReader reader(runs);
    // Growing would copy them all, and pages that stay unused cost nothing.
    constexpr std::int64_t least_row_bytes = 400;
    const sqlite::Database& database = store.database();
    runs.all.reserve(static_cast<std::size_t>(database.integer("PRAGMA page_count") *
                                              database.integer("PRAGMA page_size") / least_row_bytes));
    for (auto rows = filter.select_with_history(store, RunReader::columns, days_of_history); rows.next();) {
        reader.add(rows);
    }
    return runs;
}

} // namespace iosage::fleet
