#include "fleet/history/runs.h"

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "fleet/schema.h"

namespace iosage::fleet {
namespace {

constexpr std::int64_t days_of_history = 180;
constexpr double largest_id = 9e18;

constexpr std::string_view run_columns =
    "key, job_id, user_id, user, application, start_time, processes, runtime_seconds, io_seconds, bytes_read, "
    "bytes_written, recoverable_seconds, patterns, verdict, cause, least_recoverable_seconds, "
    "most_recoverable_seconds, unexplained_seconds, lead, file_system, reference_rate";

class RunReader {
public:
    explicit RunReader(Runs& runs) : runs_(runs) { runs.causes.number_of(""); }

    void add(const JobRow& row) {
        using namespace run_column;
        Run& run = runs_.all.emplace_back();
        row.text(key).copy(run.key.data(), run.key.size());
        run.job_id = static_cast<std::int64_t>(std::min(row.amount(job_id), largest_id));
        run.start_time = row.amount(start_time);
        run.seconds = row.amount(runtime);
        // In version 1, the times of threads added up, and could exceed the run's.
        run.io_seconds = run.seconds > 0 ? std::min(row.amount(io_seconds), run.seconds) : row.amount(io_seconds);
        const double written = row.amount(bytes_written);
        run.bytes = row.amount(bytes_read) + written;
        run.mostly_writes = written >= run.bytes / 2;
        run.saving = row.amount(saving);
        run.processes = static_cast<float>(row.amount(processes));
        run.program = program_of(row);
        run.file_system = runs_.file_systems.quick_number_of(row.text(file_system));
        const std::string_view name = row.text(verdict);
        if (name.empty()) {
            add_outdated(row.text(patterns), run);
            return;
        }
        run.standing = static_cast<Standing>(std::ranges::find(standing_names, name) - standing_names.begin());
        run.reference_rate = static_cast<float>(row.amount(reference_rate));
        if (run.saving > 0) {
            run.least_saving = static_cast<float>(row.amount(least_saving));
            run.most_saving = static_cast<float>(row.amount(most_saving));
            run.cause = cause_named(row.text(cause));
        }
        run.unexplained = static_cast<float>(row.amount(unexplained));
        run.lead = run.unexplained > 0 ? cause_named(row.text(lead)) : 0;
    }

private:
    std::uint16_t cause_named(std::string_view name) {
        const std::uint32_t number = runs_.causes.quick_number_of(name);
        return number > UINT16_MAX ? 0 : static_cast<std::uint16_t>(number);
    }

    /// The user id counts too: names come from the logs' names, which may give two people the same.
    std::uint32_t program_of(const JobRow& row) {
        const std::string_view user = row.text(run_column::user);
        const std::string_view application = row.text(run_column::application);
        const auto user_id = std::bit_cast<std::uint64_t>(row.amount(run_column::user_id));
        // Programs with the same digest take the next free ones.
        for (std::uint64_t digest = hash_bytes(hash_bytes(hash_salt, user), application) ^ user_id;; ++digest) {
            const std::uint32_t number = programs_.insert(digest);
            if (number == runs_.programs.size()) {
                runs_.programs.push_back({runs_.users.number_of(user), runs_.applications.number_of(application)});
                runs_.user_ids.push_back(
                    static_cast<std::int64_t>(std::min(row.amount(run_column::user_id), largest_id)));
            }
            if (const Program& program = runs_.programs[number];
                runs_.users[program.user] == user && runs_.applications[program.application] == application) {
                return number;
            }
        }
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

Runs read_runs(const Store& store, const Filter& filter, const MoreColumns& more) {
    Runs runs;
    RunReader reader(runs);
    // Growing would copy them all, and pages that stay unused cost nothing.
    constexpr std::int64_t least_row_bytes = 400;
    runs.all.reserve(static_cast<std::size_t>(store.bytes() / least_row_bytes));
    const int passes = run_column::count + static_cast<int>(more.names.size());
    const JobQuery query =
        filter.query_with_history(std::string(run_columns) + ", " + join(more.names, ", "), days_of_history);
    read_jobs(store, query, [&](const JobRow& row) {
        reader.add(row);
        runs.all.back().is_selected = row.amount(passes) > 0 && more.visit(row, runs.all.back(), runs);
    });
    return runs;
}

} // namespace iosage::fleet
