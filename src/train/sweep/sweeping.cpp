#include "train/sweep/sweeping.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/output_file.h"
#include "base/output_folder.h"
#include "base/parallel.h"
#include "detect/card.h"
#include "formats/source.h"
#include "render/table.h"
#include "trace/launch/supervisor.h"
#include "train/label_file.h"
#include "train/sweep/sweep_folder.h"
#include "train/training_data.h"

namespace iosage::train {
namespace {

/// So many in a row point to the launcher or the disk, and not to a workload.
constexpr std::size_t most_failures = 3;

std::vector<std::string> known_patterns(const Settings& settings) {
    return detect::pattern_names(detect::load_cards(KnowledgeFiles(settings.knowledge.value_or(""))));
}

class Sweep {
public:
    Sweep(const SweepRequest& request, Plan plan)
        : budget_(request.budget_bytes), plan_(checked(std::move(plan), request.recorder)), recorder_(request.recorder),
          folder_(request.folder, request.scratch), used_(folder_.bytes_in("runs")) {}

    SweepResult record_missing(const std::function<void(std::size_t, std::size_t)>& on_progress) {
        std::vector<const PlannedRun*> missing;
        for (const PlannedRun& run : plan_.runs) {
            if (!is_done(run)) {
                missing.push_back(&run);
            }
        }
        SweepResult result{.planned = plan_.runs.size(), .found = plan_.runs.size() - missing.size()};
        std::size_t failures = 0;
        for (std::size_t index = 0; index < missing.size() && failures < most_failures && !result.interruption;
             ++index) {
            try {
                ++(record(*missing[index]) ? result.recorded : result.over_budget);
                failures = 0;
            } catch (const Error& error) {
                // A launcher may turn the signal into an exit status of its own.
                if (const int signal = launch::last_stop_signal(); signal != 0) {
                    result.interruption = Termination{0, signal};
                } else {
                    result.errors.push_back(error);
                    ++failures;
                }
            }
            on_progress(index + 1, missing.size());
        }
        return result;
    }

    void write_tables(const std::vector<std::string>& patterns, unsigned threads) const {
        std::vector<std::string> header{"family", "group", "description"};
        header.insert(header.end(), patterns.begin(), patterns.end());
        render::Table labels{joined({"file", "view"}, header)};
        render::Table measures{joined(header, behaviour_columns())};
        run_in_order(plan_.runs.size(), threads, [&](std::size_t index) -> Completion {
            const PlannedRun& run = plan_.runs[index];
            if (!is_done(run)) {
                return [] {};
            }
            const bool hides = run.is_seen_as_by_darshan && !recorder_.uses_darshan();
            const std::string file = recorder_.result_in(SweepFolder::place_of(run));
            const detect::Observation seen = observe_log(folder_.path() / file, hides, detect::FeatureSet::behaviour);
            return [&, file, hides, cells = cells_of(run, patterns),
                    behaviour = seen.scopes.empty() ? detect::Behaviour() : seen.scopes[0].behaviour] {
                labels.rows.push_back(joined({file, hides ? "darshan" : ""}, cells));
                measures.rows.push_back(joined(cells, behaviour_cells(behaviour)));
            };
        });
        OutputFolder out(folder_.path());
        write_file(out.draft_of(folder_.path()) / "labels.csv", render::as_csv(labels));
        write_file(out.draft_of(folder_.path()) / "measures.csv", render::as_csv(measures));
        out.commit();
    }

private:
    /// A fault in a plan's last workload shows before the first run.
    static Plan checked(Plan plan, const RecorderSettings& settings) {
        const RunRecorder recorder(settings);
        std::set<std::string> workloads;
        for (const PlannedRun& run : plan.runs) {
            if (workloads.insert(run.workload).second) {
                static_cast<void>(recorder.demand_of(run, plan.source));
            }
        }
        return plan;
    }

    static std::vector<std::string> joined(std::vector<std::string> first, const std::vector<std::string>& second) {
        first.insert(first.end(), second.begin(), second.end());
        return first;
    }

    [[nodiscard]] bool is_done(const PlannedRun& run) const {
        const std::filesystem::path place = folder_.path() / SweepFolder::place_of(run);
        if (!folder_.has(run) || std::filesystem::exists(place / "log.darshan") != recorder_.uses_darshan()) {
            return false;
        }
        try {
            const formats::Source source = formats::Source::open(recorder_.result_in(place));
            return source.trace() != nullptr ? !source.trace()->info().is_incomplete
                                             : source.read_profile(diagnosed_modules).damaged.empty();
        } catch (const Error&) {
            return false;
        }
    }

    /// Returns false if the run does not fit the budget.
    bool record(const PlannedRun& run) {
        const Demand demand = recorder_.demand_of(run, plan_.source);
        if (used_ + demand.scratch_bytes + demand.record_bytes > budget_) {
            return false;
        }
        folder_.start_run();
        recorder_.record(run, folder_.scratch(), folder_.draft());
        const Profile profile =
            formats::Source::open(recorder_.result_in(folder_.draft())).read_profile(diagnosed_modules);
        // Labels hold only for the whole run.
        if (profile.is_cut_short || profile.job.processes != run.ranks) {
            throw Error(ErrorKind::invalid, run.name,
                        profile.is_cut_short
                            ? "its trace is incomplete"
                            : fmt::format("{} of its {} ranks were recorded", profile.job.processes, run.ranks),
                        "check that the launcher is that of the MPI that IOSage was built with, and that all nodes "
                        "can write to the sweep's folder");
        }
        folder_.keep(run);
        used_ += folder_.bytes_in(SweepFolder::place_of(run));
        return true;
    }

    [[nodiscard]] std::vector<std::string> cells_of(const PlannedRun& run,
                                                    const std::vector<std::string>& patterns) const {
        std::vector<std::string> cells{"sweep", run.workload, run.describe()};
        const bool misses_calls = run.is_seen_as_by_darshan || recorder_.uses_darshan();
        for (const std::string& pattern : patterns) {
            const auto label = run.labels.find(pattern);
            if (label == run.labels.end() || (misses_calls && std::ranges::count(run.unseen_by_darshan, pattern) > 0)) {
                cells.emplace_back();
            } else {
                cells.emplace_back(label->second ? "1" : "0");
            }
        }
        return cells;
    }

    double budget_;
    Plan plan_;
    RunRecorder recorder_;
    SweepFolder folder_;
    double used_;
};

} // namespace

Plan load_sweep_plan(const SweepRequest& request, const Settings& settings) {
    return load_plan(request.plan, KnowledgeFiles(settings.knowledge.value_or("")), known_patterns(settings),
                     request.repeats);
}

SweepResult run_sweep(const SweepRequest& request, const Settings& settings,
                      const std::function<void(std::size_t, std::size_t)>& on_progress) {
    Sweep sweep(request, load_sweep_plan(request, settings));
    SweepResult result = sweep.record_missing(on_progress);
    if (result.found + result.recorded > 0) {
        sweep.write_tables(known_patterns(settings), settings.threads.value_or(0));
    }
    return result;
}

} // namespace iosage::train
