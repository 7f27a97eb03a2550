#include "fleet/serve/dashboard.h"

#include <fmt/format.h>

#include "base/text.h"
#include "fleet/report/conversation_page.h"
#include "fleet/report/fleet_report.h"
#include "fleet/selected_jobs.h"
#include "fleet/serve/views.h"

namespace iosage::serve {
namespace {

/// The store is free between the pieces of an export, however slowly its reader takes them.
constexpr std::size_t jobs_per_piece = 500;

void append_jobs(std::string& csv, const fleet::Store& store, const fleet::JobExport& jobs, sqlite::Row keys) {
    const std::string query =
        fmt::format("SELECT {} FROM jobs WHERE key IN ({}) ORDER BY key", fleet::job_column_list(),
                    join(std::vector<std::string>(keys.size(), "?"), ","));
    for (auto rows = store.database().query(query, std::move(keys)); rows.next();) {
        render::append_csv_row(csv, render::cells_of(jobs.row(rows.row())));
    }
}

} // namespace

Dashboard::Dashboard(DashboardRequest request, std::string token)
    : request_(std::move(request)), token_(std::move(token)), page_(make_page()),
      store_(fleet::open_fleet(request_.path)), loader_(request_) {}

Response Dashboard::answer(const Request& request) {
    Response response;
    try {
        check_access(request, token_);
        response = route(request);
    } catch (const Refusal& refusal) {
        response = error_response(refusal);
    } catch (const std::exception& error) {
        response = error_response({500, describe_failure(error, request_.anonymise)});
    }
    response.headers.insert({{"Content-Security-Policy", page_.security_policy},
                             {"Referrer-Policy", "no-referrer"},
                             {"X-Content-Type-Options", "nosniff"},
                             {"Cross-Origin-Resource-Policy", "same-origin"},
                             {"Cross-Origin-Opener-Policy", "same-origin"},
                             {"Cache-Control", "no-store"}});
    return response;
}

Response Dashboard::route(const Request& request) {
    const std::string_view path = request.path;
    const Snapshot snapshot = loader_.snapshot();
    if (path == "/") {
        return {.type = "text/html; charset=utf-8", .body = page_.html};
    }
    if (path == "/api/status") {
        return json_response(status_json(snapshot, request_));
    }
    if (path == "/api/overview") {
        return json_response(snapshot.need(snapshot.overview));
    }
    if (path == "/api/tree") {
        return json_response(tree_json(snapshot.need(snapshot.clusters), request_.epsilon));
    }
    if (constexpr std::string_view prefix = "/api/clusters/"; path.starts_with(prefix)) {
        return cluster(snapshot, path.substr(prefix.size()));
    }
    if (path == "/api/jobs") {
        const std::vector<std::uint32_t> selected = select_jobs(snapshot, request);
        return json_response(jobs_json(snapshot, selected, page_of(*snapshot.index, selected, request)));
    }
    if (path == "/api/jobs.csv") {
        return export_jobs(snapshot, request);
    }
    if (constexpr std::string_view prefix = "/api/jobs/"; path.starts_with(prefix)) {
        const auto place = snapshot.need(snapshot.index).find(path.substr(prefix.size()));
        if (!place) {
            throw Refusal{404, "no job has this key; /api/jobs lists them"};
        }
        const std::scoped_lock lock(store_mutex_);
        return json_response(job_json(snapshot, *store_, *place, request_.cards));
    }
    if (constexpr std::string_view prefix = "/api/pages/"; path.starts_with(prefix)) {
        return conversation(snapshot.need(snapshot.stats), path.substr(prefix.size()));
    }
    throw Refusal{404, "there is no such route; docs/dashboard.md lists them"};
}

Response Dashboard::conversation(const fleet::Stats& stats, std::string_view number) {
    const std::uint64_t place = parse_unsigned(number).value_or(0);
    if (request_.anonymise) {
        throw Refusal{404, "a page names its user and files, so there is none with --anonymize"};
    }
    if (place == 0 || place > stats.conversations.size() || stats.conversations[place - 1].user.empty()) {
        throw Refusal{404, "no conversation with a known user has this number; they count from 1"};
    }
    const fleet::UsageGroup& group = stats.conversations[place - 1];
    const diagnose::Diagnoser diagnoser(request_.settings, advise::DetectorKind::model);
    const std::scoped_lock lock(store_mutex_);
    Response response{.type = "text/html; charset=utf-8",
                      .body = as_html(fleet::conversation_page(group, *store_, diagnoser))};
    response.headers["Content-Disposition"] = fmt::format("attachment; filename=\"{}.html\"", fleet::page_name(group));
    return response;
}

Response Dashboard::cluster(const Snapshot& snapshot, std::string_view path) {
    constexpr std::string_view suffix = "/model";
    const bool wants_model = path.ends_with(suffix);
    path.remove_suffix(wants_model ? suffix.size() : 0);
    const fleet::Clustering& clustering = snapshot.need(snapshot.clusters).clustering;
    const std::uint32_t node = node_named(clustering, path);
    if (!wants_model) {
        return json_response(cluster_json(snapshot, node, request_.clustering.seed));
    }
    std::unique_lock models(models_mutex_);
    CachedModel& model = models_[node];
    models.unlock();
    const std::scoped_lock lock(model.mutex);
    if (model.json.empty()) {
        const std::scoped_lock fitting(fitting_mutex_);
        model.json = model_json(clustering, node, request_.clustering.seed);
    }
    return json_response(model.json);
}

Response Dashboard::export_jobs(const Snapshot& snapshot, const Request& request) {
    Response response{.type = "text/csv; charset=utf-8"};
    response.headers["Content-Disposition"] = "attachment; filename=\"jobs.csv\"";
    response.next_piece = [this, snapshot, places = select_jobs(snapshot, request), done = std::size_t{0},
                           has_header = false]() mutable {
        const fleet::JobExport jobs(request_.patterns, *snapshot.aliases);
        std::string csv;
        if (!std::exchange(has_header, true)) {
            render::append_csv_row(csv, render::names_of(jobs.columns()));
        }
        // Jobs may have left the store, and an empty piece would end the export.
        while (csv.empty() && done < places.size()) {
            sqlite::Row keys;
            for (; done < places.size() && keys.size() < jobs_per_piece; ++done) {
                keys.emplace_back(std::string(snapshot.index->jobs[places[done]].key_text()));
            }
            const std::scoped_lock lock(store_mutex_);
            append_jobs(csv, *store_, jobs, std::move(keys));
        }
        return csv;
    };
    return response;
}

} // namespace iosage::serve
