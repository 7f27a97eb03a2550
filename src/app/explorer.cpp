#include "app/explorer.h"

#include <fmt/format.h>

#include <filesystem>

#include "app/aggregate_cache.h"
#include "app/hidden_names.h"
#include "app/log_set_trace.h"
#include "app/team_aggregate.h"
#include "base/environment.h"
#include "explore/counter_aggregate.h"
#include "formats/darshan/dxt_trace.h"

namespace iosage {
namespace {

Aggregate aggregate_alone(const Trace& trace, const Binning& binning, unsigned threads) {
    AggregateBuilder builder(binning);
    return builder.build(scan(trace, {builder.observer()}, threads), threads);
}

Aggregate aggregate_of(const Trace& trace, const TraceAddress& address, const ExploreRequest& request,
                       unsigned threads) {
    const CachedAggregate cached(request.use_cache ? cache_folder("explore") : "", trace.files(), request.binning);
    if (auto kept = cached.load()) {
        kept->source = trace.info().source;
        return std::move(*kept);
    }
    Aggregate aggregate = request.team != nullptr && can_be_spread(trace, address)
                              ? aggregate_in_team(*request.team, trace, address, request.binning, threads)
                              : aggregate_alone(trace, request.binning, threads);
    cached.store(aggregate);
    return aggregate;
}

/// DXT has only reads and writes, and not those of streams.
void note_what_dxt_lacks(Aggregate& aggregate, const Profile& profile) {
    double unseen = 0;
    double all = 0;
    for (const Module module : {Module::posix, Module::stdio}) {
        for (const Record record : profile.table(module)) {
            const RecordWork work = read_work(profile, module, record).work;
            unseen += module == Module::stdio ? work.seconds : work.metadata_seconds;
            all += work.seconds;
        }
    }
    if (unseen > all / 10) {
        aggregate.warnings.push_back(fmt::format("DXT records neither metadata calls nor streams, which take {} of "
                                                 "this job's I/O time; --counters shows them",
                                                 format_share(unseen / all)));
    }
}

Aggregate aggregate_log(const Profile& profile, const TraceAddress& address, const ExploreRequest& request,
                        unsigned threads, const std::function<std::unique_ptr<Trace>()>& open_dxt) {
    if (request.only_counters || !open_dxt || !profile.present.has_any(darshan::dxt_modules)) {
        return aggregate_counters(profile);
    }
    Aggregate aggregate = aggregate_of(*open_dxt(), address, request, threads);
    add_targets(aggregate, profile);
    note_what_dxt_lacks(aggregate, profile);
    return aggregate;
}

Aggregate aggregate_inputs(const InputList& inputs, const ExploreRequest& request, unsigned threads,
                           std::vector<Error>& errors) {
    ModuleSet wanted = diagnosed_modules;
    wanted.add(Module::heatmap);
    if (inputs.paths.size() == 1) {
        const Source source = inputs.open(0);
        if (source.trace() != nullptr) {
            const auto parts = inputs.trace_parts.find(inputs.paths[0]);
            const TraceAddress address = parts == inputs.trace_parts.end()
                                             ? TraceAddress{TraceAddress::Kind::file_or_folder, inputs.paths}
                                             : TraceAddress{TraceAddress::Kind::trace_files, parts->second};
            return aggregate_of(*source.trace(), address, request, threads);
        }
        const Profile profile = source.read_profile(wanted);
        const std::function open_dxt = [&] { return darshan::open_dxt_trace(*source.darshan_log(), profile); };
        return aggregate_log(profile, {}, request, threads, source.darshan_log() == nullptr ? nullptr : open_dxt);
    }
    for (const std::string& path : inputs.paths) {
        if (!has_log_name(path) && (std::filesystem::is_directory(path) || inputs.trace_parts.contains(path))) {
            throw usage_error(fmt::format("explore takes one job, and {} is a whole trace among {} inputs", path,
                                          inputs.paths.size()),
                              "name one of them");
        }
    }
    MergedInputs merged = read_merged(inputs, diagnosed_modules, threads);
    if (!merged.profile) {
        throw Error(merged.errors.at(0));
    }
    errors.insert(errors.end(), merged.errors.begin(), merged.errors.end());
    const std::function open_dxt = [&] { return open_log_set(inputs.paths, merged.profile->source); };
    Aggregate aggregate = aggregate_log(*merged.profile, {TraceAddress::Kind::logs, inputs.paths}, request, threads,
                                        merged.errors.empty() ? open_dxt : nullptr);
    aggregate.warnings.push_back(
        fmt::format("the {} logs are taken for the processes of one job", inputs.paths.size()));
    return aggregate;
}

} // namespace

Exploration explore_job(const InputList& inputs, const ExploreRequest& request, const Settings& settings,
                        std::vector<Error>& errors) {
    const KnowledgeFiles knowledge(settings.knowledge.value_or(""));
    const std::vector<Card> cards = load_cards(knowledge);
    RuleBook book = load_rule_book(knowledge, request.rule_files, cards);
    if (!request.grouping.groups.empty()) {
        book.groupings.push_back(request.grouping);
    }
    Exploration exploration =
        explore(aggregate_inputs(inputs, request, settings.threads.value_or(0), errors), request.query, book, cards);
    if (request.anonymise) {
        const PublicWords public_words = load_public_words(settings);
        Anonymiser anonymiser(public_words);
        hide_names(exploration, anonymiser);
    }
    return exploration;
}

} // namespace iosage
