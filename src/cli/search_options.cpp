#include "cli/search_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/input_file.h"
#include "base/stop_signals.h"
#include "base/text.h"
#include "base/unicode.h"
#include "cli/terminal.h"
#include "export/search/dashboards.h"
#include "export/search/index.h"
#include "export/search/search_export.h"

namespace iosage::cli {
namespace {

constexpr unsigned most_connections = 32;

void check_combination(const SearchOptions& options, const formats::StudyRuns& found) {
    const bool has_inputs = !found.runs.empty() || !found.errors.empty();
    if (!options.url && (options.needs_server() || has_inputs)) {
        throw usage_error(options.needs_server() ? "these options need a search server"
                                                 : "--dashboard-file reads no trace",
                          "add --to URL to load the traces, such as --to http://localhost:9200");
    }
    if (options.url && !has_inputs) {
        throw usage_error("--to needs traces to load", "write: iosage export results/ --to URL");
    }
    if (!options.dashboards_url && (options.base_dashboard || options.space || options.tenant)) {
        throw usage_error("--base-dashboard, --space and --tenant need a dashboard server",
                          "add --dashboards URL, such as --dashboards http://localhost:5601");
    }
    if (options.space && options.tenant) {
        throw usage_error("--space is for Kibana and --tenant for OpenSearch Dashboards", "give only one of them");
    }
    if (options.tenant && printable(*options.tenant) != *options.tenant) {
        throw usage_error("--tenant holds a control character", "give the tenant's name alone");
    }
    if (options.index && found.runs.size() > 1) {
        throw usage_error(fmt::format("--index takes one run, but there are {}", found.runs.size()),
                          "leave it out, and each run gets an index of its own");
    }
}

search::Server server_at(const std::string& url, std::string_view option, int usual_port,
                         const SearchOptions& options) {
    search::Server server = search::server_named(url, option, usual_port);
    server.ca_file = options.ca_file.value_or("");
    server.on_long_wait = print_note;
    return server;
}

search::SearchRequest request_for(const SearchOptions& options, const Settings& settings) {
    if (options.index) {
        search::check_index_name(*options.index);
    }
    if (options.ca_file && !contains(read_file(*options.ca_file), "-----BEGIN ")) {
        throw Error(ErrorKind::foreign, *options.ca_file, "there is no certificate in PEM form",
                    "convert it with: openssl x509 -inform der -in FILE -out ca.pem");
    }
    search::SearchRequest request{server_at(options.url.value_or(""), "--to", 9200, options),
                                  options.index.value_or(""), options.replace};
    if (const unsigned threads = settings.threads.value_or(0); threads > 0) {
        request.limits.connections = std::min(threads, most_connections);
    }
    if (options.dashboards_url) {
        request.dashboards = {server_at(*options.dashboards_url, "--dashboards", 5601, options),
                              options.base_dashboard.value_or(std::string(search::builtin_dashboard_id)),
                              options.space.value_or(""), options.tenant.value_or("")};
    }
    return request;
}

ExitStatus load(const std::vector<formats::StudyRun>& runs, search::SearchRequest request,
                const OutputOptions& output) {
    OutputFile out(output.path);
    ProgressBar progress("document");
    request.on_progress = [&](std::size_t documents) { progress.update(documents); };
    const search::SearchExport result = search::export_to_search(runs, request);
    progress.clear();
    out.write(search::render_search_export(result, output.format(), style_for(out)));
    out.commit();
    ExitStatus status = ExitStatus::done;
    std::set<std::string> told;
    for (const search::RunLoad& run : result.runs) {
        for (const std::string& warning : run.warnings) {
            if (told.insert(warning).second) {
                print_warning(run.source, warning);
            }
        }
        if (const std::optional<Error>& error = run.error) {
            print_error(*error);
            status = ExitStatus::failed;
        }
    }
    if (result.signal != 0) {
        throw Interrupted{result.signal};
    }
    return status;
}

} // namespace

void add_search_options(Command& command, SearchOptions& options) {
    command.option("--to", "URL", options.url,
                   "Load into Elasticsearch or OpenSearch. A login comes from IOSAGE_SEARCH_USER and "
                   "IOSAGE_SEARCH_PASSWORD, or IOSAGE_SEARCH_API_KEY");
    command.option("--index", "NAME", options.index, "The index of a single run (default: dio_trace_SESSION)");
    command.flag("--replace", options.replace, "Delete a run's index before loading it, and write over its dashboard");
    command.option("--ca-file", "FILE", options.ca_file, "Trust the certificate authorities in this PEM file");
    command.option("--dashboards", "URL", options.dashboards_url,
                   "Give each loaded run a dashboard in Kibana or OpenSearch Dashboards");
    command.option("--base-dashboard", "ID", options.base_dashboard,
                   "The dashboard to clone (default: the built-in one)");
    command.option("--space", "NAME", options.space, "Kibana's space");
    command.option("--tenant", "NAME", options.tenant, "The tenant in OpenSearch Dashboards");
    command.option("--dashboard-file", "FILE", output_to(options.dashboard_file),
                   "Write the built-in dashboard as saved objects (.ndjson), to import by hand");
}

ExitStatus run_search_export(const SearchOptions& options, const formats::StudyRuns& found, const OutputOptions& output,
                             const Settings& settings) {
    check_combination(options, found);
    const std::optional<search::SearchRequest> request =
        options.url ? std::optional(request_for(options, settings)) : std::nullopt;
    std::vector<std::string> inputs{options.ca_file.value_or("")};
    std::ranges::transform(found.runs, std::back_inserter(inputs), &formats::StudyRun::path);
    protect_inputs(output.path, inputs, settings);
    if (options.dashboard_file) {
        protect_inputs(*options.dashboard_file, inputs, settings);
        if (request && is_same_place(*options.dashboard_file, output.path)) {
            throw usage_error("the dashboard and the report would go to the same file", "give each its own");
        }
        write_file(*options.dashboard_file, search::builtin_dashboard());
    }
    std::ranges::for_each(found.errors, print_error);
    const ExitStatus status = request && !found.runs.empty() ? load(found.runs, *request, output) : ExitStatus::done;
    return found.errors.empty() ? status : ExitStatus::failed;
}

} // namespace iosage::cli
