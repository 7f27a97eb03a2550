#include "fleet/serve/loader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/numbering.h"
#include "fleet/selected_jobs.h"
#include "fleet/serve/http.h"
#include "fleet/serve/views.h"
#include "fleet/stats.h"

namespace iosage::serve {
namespace {

/// Empty if the index lacks one of the table's jobs.
std::optional<std::vector<std::uint32_t>> places_in(const JobIndex& index, const fleet::JobTable& table) {
    std::vector<std::uint32_t> places;
    places.reserve(table.jobs.size());
    for (std::uint32_t place = 0; place < index.jobs.size() && places.size() < table.jobs.size(); ++place) {
        if (index.jobs[place].key == table.jobs[places.size()].key) {
            places.push_back(place);
        }
    }
    return places.size() == table.jobs.size() ? std::optional(std::move(places)) : std::nullopt;
}

JobIndex load_job_index(const fleet::Store& store, const fleet::Filter& filter, const fleet::Aliases& aliases) {
    enum { key, id, start_time, user, application, processes, bytes, throughput, recoverable };
    constexpr std::string_view columns = "key, job_id, start_time, user, application, processes, "
                                         "bytes_read + bytes_written, throughput, recoverable_seconds";
    JobIndex index;
    Numbering users;
    Numbering applications;
    read_jobs(store, filter.query(std::string(columns)), [&](const fleet::JobRow& row) {
        const auto brief = [&](int column) { return static_cast<float>(row.number(column)); };
        JobIndex::Job job{.id = std::abs(row.number(id)) < 9e18 ? static_cast<std::int64_t>(row.number(id)) : -1,
                          .start_time = row.number(start_time),
                          .user = users.number_of(row.text(user)),
                          .application = applications.number_of(row.text(application)),
                          .processes = brief(processes),
                          .bytes = brief(bytes),
                          .throughput = brief(throughput),
                          .recoverable_seconds = brief(recoverable)};
        row.text(key).copy(job.key.data(), job.key.size());
        index.jobs.push_back(job);
    });
    for (const std::string& name : users.names()) {
        index.users.push_back(aliases.user(name));
    }
    for (const std::string& name : applications.names()) {
        index.applications.push_back(aliases.application(name));
    }
    return index;
}

} // namespace

std::optional<std::uint32_t> JobIndex::find(std::string_view key) const {
    const auto found = std::ranges::lower_bound(jobs, key, {}, &Job::key_text);
    if (found == jobs.end() || found->key_text() != key) {
        return std::nullopt;
    }
    return static_cast<std::uint32_t>(found - jobs.begin());
}

std::optional<std::uint32_t> Clusters::node_at(std::uint32_t place) const {
    const auto found = std::ranges::lower_bound(places, place);
    if (found == places.end() || *found != place) {
        return std::nullopt;
    }
    return clustering.node_of(static_cast<std::uint32_t>(found - places.begin()));
}

void Snapshot::refuse() const {
    if (state == "failed") {
        throw Refusal{500, failure};
    }
    throw Refusal{503, fmt::format("the dashboard is still {}; ask again when /api/status says ready", state)};
}

std::string describe_failure(const std::exception& error, bool anonymise) {
    if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) {
        return "out of memory; narrow the filters, or lower --sample";
    }
    if (anonymise) {
        return "the store could not be read or analysed; run without --anonymize to see why";
    }
    const auto* known = dynamic_cast<const Error*>(&error);
    return known == nullptr ? error.what() : fmt::format("{}; {}", known->cause(), known->help());
}

Loader::Loader(const DashboardRequest& request) : request_(request) {
    thread_ = std::jthread([this] {
        Snapshot next;
        try {
            load(next);
        } catch (const std::exception& error) {
            next.failure = describe_failure(error, request_.anonymise);
            publish(next, "failed");
        }
    });
}

Snapshot Loader::snapshot() const {
    const std::scoped_lock lock(mutex_);
    return snapshot_;
}

void Loader::publish(Snapshot& next, std::string_view state) {
    next.state = state;
    const std::scoped_lock lock(mutex_);
    snapshot_ = next;
}

void Loader::load(Snapshot& next) {
    auto store = fleet::open_fleet(request_.path);
    next.aliases = request_.anonymise ? std::make_shared<fleet::Aliases>(*store) : std::make_shared<fleet::Aliases>();
    const fleet::Aliases& aliases = *next.aliases;
    next.index = std::make_shared<JobIndex>(load_job_index(*store, request_.filter, aliases));
    publish(next, "summing");

    const fleet::StatsRequest summing{.filter = request_.filter,
                                      .accounting = request_.accounting ? &*request_.accounting : nullptr,
                                      .cards = request_.cards};
    next.stats = std::make_shared<fleet::Stats>(fleet::compute_stats(*store, summing, aliases));
    next.overview = std::make_shared<std::string>(overview_json(*next.stats, *next.index));
    publish(next, "clustering");

    fleet::JobTable table = fleet::load_job_table(*store, request_.filter, aliases, request_.least_bytes);
    auto places = places_in(*next.index, table);
    if (!places) {
        // A scan has added jobs meanwhile. Only then is it kept waiting, while both are read in one transaction.
        store->database().execute("BEGIN");
        table = {};
        next.index = std::make_shared<JobIndex>(load_job_index(*store, request_.filter, aliases));
        table = fleet::load_job_table(*store, request_.filter, aliases, request_.least_bytes);
        places = places_in(*next.index, table);
    }
    store.reset();
    if (!places) {
        throw Error(ErrorKind::invalid, request_.path, "the jobs' keys are inconsistent", "scan into a new store");
    }
    auto clusters = std::make_shared<Clusters>();
    clusters->places = std::move(*places);
    clusters->clustering = fleet::cluster_jobs(std::move(table), request_.clustering);
    if (!clusters->clustering.tree.empty()) {
        for (const fleet::Clustering::Group& group : clusters->clustering.groups_at(request_.epsilon)) {
            if (std::ranges::count(clusters->cut, group.node) == 0) {
                clusters->cut.push_back(group.node);
            }
        }
    }
    next.clusters = std::move(clusters);
    publish(next, "ready");
}

} // namespace iosage::serve
