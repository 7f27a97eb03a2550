#include "app/explorer.h"

#include <fmt/format.h>

#include <filesystem>

#include "app/aggregate_cache.h"
#include "app/hidden_names.h"
#include "app/log_set_trace.h"
#include "base/environment.h"
#include "explore/counter_aggregate.h"
#include "formats/darshan/dxt_trace.h"

namespace iosage {
namespace {

Aggregate aggregate_of(const Trace& trace, const ExploreRequest& request, unsigned threads) {
    const CachedAggregate cached(request.use_cache ? cache_folder("explore") : "", trace.files(), request.binning);
    if (auto kept = cached.load()) {
        kept->source = trace.info().source;
        return std::move(*kept);
    }
    AggregateBuilder builder(request.binning);
    Aggregate aggregate = builder.build(scan(trace, {builder.observer()}, threads), threads);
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

Aggregate aggregate_log(const Profile& profile, const ExploreRequest& request, unsigned threads,
                        const std::function<std::unique_ptr<Trace>()>& open_dxt) {
    if (request.only_counters || !open_dxt || !profile.present.has_any(darshan::dxt_modules)) {
        return aggregate_counters(profile);
    }
    Aggregate aggregate = aggregate_of(*open_dxt(), request, threads);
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
            return aggregate_of(*source.trace(), request, threads);
        }
        const Profile profile = source.read_profile(wanted);
        const std::function open_dxt = [&] { return darshan::open_dxt_trace(*source.darshan_log(), profile); };
        return aggregate_log(profile, request, threads, source.darshan_log() == nullptr ? nullptr : open_dxt);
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
    Aggregate aggregate = aggregate_log(*merged.profile, request, threads, merged.errors.empty() ? open_dxt : nullptr);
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
