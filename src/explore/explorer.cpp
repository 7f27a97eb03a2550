#include "explore/explorer.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "advise/judge.h"
#include "base/environment.h"
#include "base/hash.h"
#include "base/input_file.h"
#include "detect/record_work.h"
#include "explore/aggregate/aggregate_cache.h"
#include "explore/aggregate/counter_aggregate.h"
#include "explore/aggregate/team_aggregate.h"
#include "explore/character/resemblance.h"
#include "explore/compared_runs.h"
#include "explore/hidden_names.h"
#include "formats/darshan/dxt.h"

namespace iosage::explore {
namespace {

/// Says what is wrong with the jobs that are summed up.
class AggregateJudge {
public:
    explicit AggregateJudge(const Settings& settings)
        : settings_(settings), judge_(settings, advise::DetectorKind::model) {}

    void attach(Aggregate& aggregate, const Profile& profile) const {
        detect::JobView job = judge_.view(profile);
        detect::Diagnosis diagnosis = judge_.judge(job);
        // The verdict may rest on them.
        std::ranges::copy_if(diagnosis.warnings, std::back_inserter(aggregate.warnings),
                             [&](const std::string& warning) {
                                 return diagnosis.verdict == detect::Verdict::incomplete &&
                                        std::ranges::count(profile.warnings, warning) == 0 && profile.has_durations;
                             });
        attach_diagnosis(aggregate, job, std::move(diagnosis));
    }

    [[nodiscard]] const advise::Judge& judge() const { return judge_; }

    /// Differs wherever a judgement can.
    [[nodiscard]] std::string id() const {
        std::string all = judge_.model_id() + (settings_.site ? read_file(*settings_.site) : "");
        const KnownStorage known = judge_.known_storage();
        for (const SiteFileSystem& system : known.site) {
            all += fmt::format(" {}", system.profile ? system.profile->time : 0);
        }
        for (const StorageProfile& profile : known.probed) {
            all += fmt::format(" {} {}", profile.mount, profile.time);
        }
        for (const char* folder : {"patterns", "remedies"}) {
            for (const std::string& name :
                 settings_.knowledge ? judge_.knowledge().list(folder) : std::vector<std::string>()) {
                all += judge_.knowledge().named_or_path(folder, name).content;
            }
        }
        return sha256(all + judge_.knowledge().find("libraries.toml").value_or(KnowledgeFile()).content);
    }

private:
    const Settings& settings_;
    advise::Judge judge_;
};

/// `judge` is null where the trace's own calls are not to be judged.
Aggregate aggregate_of(const Trace& trace, const TraceAddress& address, const ExploreRequest& request,
                       const AggregateJudge* judge, unsigned threads) {
    const std::string folder = request.use_cache ? cache_folder("explore") : "";
    const CachedAggregate cached(folder, trace.files(), request.binning,
                                 judge == nullptr || folder.empty() ? "" : judge->id());
    if (auto kept = cached.load()) {
        kept->source = trace.info().source;
        return std::move(*kept);
    }
    auto [aggregate, profile] = request.team != nullptr && can_be_spread(trace, address)
                                    ? aggregate_in_team(*request.team, trace, address, request.binning, threads)
                                    : sum_up_trace(trace, request.binning, threads);
    if (judge != nullptr) {
        judge->attach(aggregate, profile);
    }
    cached.store(aggregate);
    return std::move(aggregate);
}

/// DXT has only reads and writes, and not those of streams.
void note_what_dxt_lacks(Aggregate& aggregate, const Profile& profile) {
    double unseen = 0;
    double all = 0;
    double counted_bytes = 0;
    for (const Module module : {Module::posix, Module::stdio}) {
        for (const Record record : profile.table(module)) {
            const detect::RecordWork work = detect::read_work(profile, module, record).work;
            unseen += module == Module::stdio ? work.seconds : work.metadata_seconds;
            all += work.seconds;
            counted_bytes += module == Module::posix ? work.read.bytes + work.written.bytes : 0;
        }
    }
    if (unseen > all / 10) {
        aggregate.warnings.push_back(fmt::format("DXT records neither metadata calls nor streams, which take {} of "
                                                 "this job's I/O time; --counters shows them",
                                                 format_share(unseen / all)));
    }
    double traced_bytes = 0;
    for (const Cell& cell : aggregate.cells) {
        const bool is_posix = aggregate.call_of(cell).layer == EventLayer::posix;
        traced_bytes += is_posix ? static_cast<double>(cell.bytes) : 0;
    }
    if (traced_bytes < 0.9 * counted_bytes) {
        aggregate.warnings.push_back(
            fmt::format("DXT has only {} of the {} that the counters show; --counters covers all",
                        format_bytes(traced_bytes), format_bytes(counted_bytes)));
    }
}

Aggregate aggregate_log(const Profile& profile, const TraceAddress& address, const ExploreRequest& request,
                        const AggregateJudge& judge, unsigned threads,
                        const std::function<std::unique_ptr<Trace>()>& open_dxt) {
    const bool has_events = !request.only_counters && open_dxt && profile.present.has_any(dxt_modules);
    Aggregate aggregate =
        has_events ? aggregate_of(*open_dxt(), address, request, nullptr, threads) : aggregate_counters(profile);
    if (has_events) {
        add_targets(aggregate, profile);
        note_what_dxt_lacks(aggregate, profile);
    }
    judge.attach(aggregate, profile);
    return aggregate;
}

bool is_whole_trace(const formats::InputList& inputs, const std::string& path) {
    return !formats::has_log_name(path) && (std::filesystem::is_directory(path) || inputs.trace_parts.contains(path));
}

Aggregate aggregate_inputs(const formats::InputList& inputs, const ExploreRequest& request, const AggregateJudge& judge,
                           unsigned threads, std::vector<Error>& errors) {
    ModuleSet wanted = diagnosed_modules;
    wanted.add(Module::heatmap);
    if (inputs.paths.size() == 1) {
        const formats::Source source = inputs.open(0);
        if (source.trace() != nullptr) {
            const auto parts = inputs.trace_parts.find(inputs.paths[0]);
            const TraceAddress address = parts == inputs.trace_parts.end()
                                             ? TraceAddress{TraceAddress::Kind::file_or_folder, inputs.paths}
                                             : TraceAddress{TraceAddress::Kind::trace_files, parts->second};
            return aggregate_of(*source.trace(), address, request, &judge, threads);
        }
        const Profile profile = source.read_profile(wanted);
        const std::function open_dxt = [&] { return darshan::open_dxt_trace(*source.darshan_log(), profile); };
        return aggregate_log(profile, {}, request, judge, threads,
                             source.darshan_log() == nullptr ? nullptr : open_dxt);
    }
    for (const std::string& path : inputs.paths) {
        if (is_whole_trace(inputs, path)) {
            throw usage_error(fmt::format("explore takes one job, and {} is a whole trace among {} inputs", path,
                                          inputs.paths.size()),
                              "name one of them");
        }
    }
    formats::MergedInputs merged = formats::read_merged(inputs, diagnosed_modules, threads);
    if (!merged.profile) {
        throw Error(merged.errors.at(0));
    }
    errors.insert(errors.end(), merged.errors.begin(), merged.errors.end());
    const std::function open_dxt = [&] { return formats::open_log_set(inputs.paths, merged.profile->source); };
    Aggregate aggregate = aggregate_log(*merged.profile, {TraceAddress::Kind::logs, inputs.paths}, request, judge,
                                        threads, merged.errors.empty() ? open_dxt : nullptr);
    aggregate.warnings.push_back(
        fmt::format("the {} logs are taken for the processes of one job", inputs.paths.size()));
    return aggregate;
}

/// Answers one request for any number of jobs.
class Explorer {
public:
    Explorer(const ExploreRequest& request, const Settings& settings, std::vector<Error>& errors)
        : request_(request), settings_(settings), errors_(errors), judge_(settings),
          book_(load_rule_book(judge_.judge().knowledge(), request.rule_files, judge_.judge().cards())) {
        if (!request.grouping.groups.empty()) {
            book_.groupings.push_back(request.grouping);
        }
        if (request.anonymise) {
            anonymiser_.emplace(public_words_.emplace(advise::load_public_words(settings)));
        }
        if (!request.like.empty()) {
            const ExploreRequest plain{.use_cache = request.use_cache};
            known_.emplace(
                request.like, [&](const Trace& trace) { return aggregate_of(trace, {}, plain, nullptr, threads()); },
                errors);
        }
    }

    Aggregate sum_up(const formats::InputList& inputs) {
        return aggregate_inputs(inputs, request_, judge_, threads(), errors_);
    }

    Exploration explore_one(const formats::InputList& inputs) {
        return answer(sum_up(inputs), request_.query, inputs.paths[0]);
    }

    [[nodiscard]] Exploration answer(const Aggregate& aggregate, const Query& query, const std::string& path) const {
        Exploration exploration = explore(aggregate, query, book_, judge_.judge().cards());
        if (known_) {
            exploration.resemblance = std::make_shared<const Resemblance>(known_->judge(aggregate, path));
        }
        return exploration;
    }

    /// A name has the same pseudonym in all answers.
    template <class Result> Result for_user(Result result) {
        if (anonymiser_) {
            const std::scoped_lock lock(hiding_);
            hide_names(result, *anonymiser_);
        }
        return result;
    }

private:
    [[nodiscard]] unsigned threads() const { return settings_.threads.value_or(0); }

    const ExploreRequest& request_;
    const Settings& settings_;
    std::vector<Error>& errors_;
    AggregateJudge judge_;
    RuleBook book_;
    std::optional<KnownRuns> known_;
    std::optional<advise::PublicWords> public_words_;
    std::optional<advise::Anonymiser> anonymiser_;
    std::mutex hiding_;
};

} // namespace

Exploration explore_job(const formats::InputList& inputs, const ExploreRequest& request, const Settings& settings,
                        std::vector<Error>& errors) {
    Explorer explorer(request, settings, errors);
    return explorer.for_user(explorer.explore_one(inputs));
}

std::function<Exploration(const Query&)> keep_job(const formats::InputList& inputs, const ExploreRequest& request,
                                                  const Settings& settings, std::vector<Error>& errors) {
    struct KeptJob {
        KeptJob(ExploreRequest own_request, Settings own_settings)
            : request(std::move(own_request)), settings(std::move(own_settings)) {}

        ExploreRequest request;
        Settings settings;
        std::vector<Error> errors;
        Explorer explorer{request, settings, errors};
        Aggregate aggregate;
    };
    const auto kept = std::make_shared<KeptJob>(request, settings);
    kept->aggregate = kept->explorer.sum_up(inputs);
    errors.insert(errors.end(), kept->errors.begin(), kept->errors.end());
    return [kept, path = inputs.paths[0]](const Query& query) {
        return kept->explorer.for_user(kept->explorer.answer(kept->aggregate, query, path));
    };
}

bool are_several_runs(const formats::InputList& inputs) {
    return inputs.paths.size() > 1 &&
           std::ranges::all_of(inputs.paths, [&](const std::string& path) { return is_whole_trace(inputs, path); });
}

ComparedRuns explore_runs(const formats::InputList& inputs, bool as_one_set, const ExploreRequest& request,
                          const Settings& settings, std::vector<Error>& errors) {
    ExploreRequest brief = request;
    brief.query.views = {"layer"};
    brief.query.for_page = false;
    // The other ranks help with one trace only.
    brief.team = nullptr;
    Explorer explorer(brief, settings, errors);
    RunCollector runs(as_one_set);
    for (const std::string& path : inputs.paths) {
        try {
            runs.add(path, explorer.explore_one({{path}, {}, false, inputs.trace_parts}));
        } catch (...) {
            errors.push_back(formats::current_input_error(path));
        }
    }
    ComparedRuns compared = std::move(runs).compare();
    if (compared.sets.empty()) {
        throw Error(errors.back());
    }
    return explorer.for_user(std::move(compared));
}

} // namespace iosage::explore
