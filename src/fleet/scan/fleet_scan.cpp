#include "fleet/scan/fleet_scan.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/input_file.h"
#include "base/parallel.h"
#include "base/stop_signals.h"
#include "base/units.h"
#include "fleet/job_row.h"
#include "fleet/scan/scan_work.h"

namespace iosage::fleet {
namespace {

/// A rank gets enough to make a message worth its cost; threads, enough that they seldom wait for the listing.
constexpr std::size_t logs_per_thread_of_a_rank = 48;
constexpr std::size_t logs_per_batch = 1024;
constexpr std::size_t bytes_per_batch = 16 * MiB;

/// A failure of the store, which must not pass for that of a log or a folder.
struct StoreFailure {
    Error error;
};

std::string work_on(std::string_view message, const diagnose::Diagnoser& diagnoser, const std::string& model,
                    unsigned threads) {
    std::vector<ScanTask> tasks;
    while (!message.empty()) {
        tasks.push_back(unpack_task(message));
    }
    std::string answer;
    run_in_order(tasks.size(), threads, [&](std::size_t index) {
        return [&answer, outcome = scan_log(tasks[index], diagnoser, model)] { pack(outcome, answer); };
    });
    return answer;
}

class Scan final : public WalkCallbacks {
public:
    Scan(const ScanRequest& request, const diagnose::Diagnoser& diagnoser)
        : request_(request), diagnoser_(diagnoser), model_(diagnoser.model_id()),
          store_(request.store, Store::Access::write), writer_(store_), walker_(request.paths, request.shard, *this) {}

    ScanCounts run(mpi::Team* team) {
        try {
            if (team == nullptr) {
                run_alone();
            } else {
                lead(*team);
            }
        } catch (const Interrupted&) {
            writer_.commit();
            throw;
        } catch (const StoreFailure& failure) {
            throw Error(failure.error);
        }
        // Only now have all their members come back.
        for (const auto& [path, stamp] : archives_) {
            writer_.add_archive(path, state_of(stamp));
        }
        writer_.finish();
        return counts_;
    }

private:
    template <class Use> auto with_store(const Use& use) {
        try {
            return use();
        } catch (const Error& error) {
            throw StoreFailure{error};
        }
    }

    std::optional<Stamp> known_stamp(const std::string& path) override {
        return with_store([&] { return writer_.stamp_of(path, model_); });
    }

    [[nodiscard]] bool is_own_file(const std::string& path) const override {
        return path.starts_with(store_path_) && (path.size() == store_path_.size() || path == store_path_ + "-journal");
    }

    bool is_archive_done(const std::string& path, Stamp stamp) override {
        const bool is_done = with_store([&] { return writer_.has_archive(path, state_of(stamp)); });
        counts_.unchanged_archives += is_done ? 1 : 0;
        return is_done;
    }

    void entering(const std::string& path, bool is_archive) override {
        with_store([&] { writer_.forget_failures_below(path, !is_archive); });
    }

    void listed(const std::string& path, std::optional<Stamp> archive) override {
        with_store([&] { writer_.forget_failure(path); });
        if (archive) {
            archives_.emplace_back(path, *archive);
        }
    }

    void failed(const std::string& path, const Error& error) override {
        with_store([&] { take(bad_log(path, error), error.subject()); });
    }

    void found_table(const std::string& path) override {
        const std::vector<JobEntry> entries = read_job_table(read_file(path), path);
        with_store([&] {
            writer_.forget_failure(path);
            const std::size_t before = writer_.remove_table(path);
            for (const JobEntry& entry : entries) {
                counts_.count(writer_.add(entry));
            }
            const std::size_t again = std::min(before, counts_.added);
            counts_.added -= again;
            counts_.updated += again;
        });
    }

    [[nodiscard]] std::string state_of(Stamp stamp) const {
        return fmt::format("{} {} {} {}/{}", stamp.size, stamp.modified, model_, request_.shard.index,
                           request_.shard.count);
    }

    void take(const ScanOutcome& outcome, const std::string& subject) {
        if (outcome.kind == ScanOutcome::Kind::diagnosed || outcome.kind == ScanOutcome::Kind::damaged) {
            counts_.damaged += outcome.kind == ScanOutcome::Kind::damaged ? 1 : 0;
            counts_.count(writer_.add(outcome.job));
            writer_.add(outcome.log);
        } else if (outcome.kind == ScanOutcome::Kind::bad) {
            ++counts_.bad;
            writer_.add(outcome.log);
        }
        if (!outcome.log.error.empty()) {
            request_.on_bad_log({ErrorKind::invalid, subject, outcome.log.error, outcome.help});
        }
        counts_.unchanged += outcome.kind == ScanOutcome::Kind::unchanged ? 1 : 0;
        writer_.commit_if_due();
        request_.on_progress(counts_.logs());
        stop_if_asked();
    }

    std::vector<ScanTask> next_batch(std::size_t most) {
        std::vector<ScanTask> tasks;
        for (std::size_t bytes = 0; tasks.size() < most && bytes < bytes_per_batch;) {
            std::optional<ScanTask> task = walker_.next();
            if (!task) {
                break;
            }
            bytes += task->content.size();
            tasks.push_back(std::move(*task));
        }
        return tasks;
    }

    void run_alone() {
        for (std::vector<ScanTask> tasks; !(tasks = next_batch(logs_per_batch)).empty();) {
            run_in_order(tasks.size(), request_.threads, [&](std::size_t index) {
                return
                    [this, outcome = scan_log(tasks[index], diagnoser_, model_)] { take(outcome, outcome.log.path); };
            });
        }
    }

    void lead(mpi::Team& team) {
        const auto next = [&] {
            std::string message;
            for (ScanTask& task : next_batch(logs_per_thread_of_a_rank * request_.threads)) {
                pack(std::move(task), message);
            }
            return message.empty() ? std::nullopt : std::optional(std::move(message));
        };
        const auto take_all = [&](std::string_view answer) {
            while (!answer.empty()) {
                const ScanOutcome outcome = unpack_outcome(answer);
                take(outcome, outcome.log.path);
            }
        };
        // Enough in hand to go on while the store commits.
        constexpr std::size_t depth = 4;
        team.lead(
            next, [&](std::string_view task) { return work_on(task, diagnoser_, model_, request_.threads); }, take_all,
            depth);
    }

    const ScanRequest& request_;
    const diagnose::Diagnoser& diagnoser_;
    std::string model_;
    Store store_;
    std::string store_path_ = std::filesystem::canonical(request_.store);
    StoreWriter writer_;
    LogWalker walker_;
    ScanCounts counts_;
    std::vector<std::pair<std::string, Stamp>> archives_;
};

} // namespace

ScanCounts scan_fleet(const ScanRequest& request, const diagnose::Diagnoser& diagnoser, mpi::Team* team) {
    for (const std::string& path : request.paths) {
        if (path != "-" && !stamp_of_file(path)) {
            throw system_error(path, "open", errno);
        }
    }
    const StopSignals signals;
    return Scan(request, diagnoser).run(team);
}

void help_scan(const diagnose::Diagnoser& diagnoser, unsigned threads, mpi::Team& team) {
    const std::string model = diagnoser.model_id();
    team.serve([&](std::string_view task) { return work_on(task, diagnoser, model, threads); });
}

} // namespace iosage::fleet
