#include "export/search/search_export.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/calendar.h"
#include "base/stop_signals.h"
#include "export/records.h"
#include "export/search/dashboards.h"
#include "export/search/index.h"
#include "formats/inputs/inputs.h"

namespace iosage::search {
namespace {

using exporting::document_kind_names;

constexpr std::size_t documents_between_reports = 1000;

/// Why the index does not hold exactly what was sent.
std::optional<Error> check_counts(const RunLoad& load, const IndexCounts& counted) {
    const std::uint64_t sent = sum_of(load.sent);
    const auto documents = [](std::uint64_t count) { return format_count(count, "document"); };
    if (load.bulk.rejected > 0) {
        return Error(ErrorKind::invalid, load.index,
                     fmt::format("the server rejected {} of {}", format_count(load.bulk.rejected), documents(sent)),
                     "the report gives its reasons; if the index has other mappings than ours, use --replace");
    }
    if (counted.by_kind == load.sent && counted.total == sent) {
        return std::nullopt;
    }
    return Error(ErrorKind::invalid, load.index,
                 fmt::format("the count check failed: {} sent, but the index holds {}", documents(sent),
                             counted.total == sent ? "other kinds" : format_count(counted.total)),
                 counted.total >= sent ? "it holds documents of another load; use --replace to delete them first"
                                       : "run the command again, and check whether something else deletes documents");
}

class Exporter {
public:
    explicit Exporter(const SearchRequest& request) : request_(request), connection_(request.server, stop_if_asked) {
        check_search_server(connection_);
        if (const auto& wanted = request.dashboards) {
            base_ = dashboards_.emplace(wanted->server, wanted->space, wanted->tenant, stop_if_asked)
                        .fetch_base(wanted->base_id);
            // A base that cannot be cloned should show now, not after the load.
            clone_dashboard(base_, {});
        }
    }

    void load(const formats::StudyRun& run, RunLoad& result) {
        const Stopwatch watch;
        const std::uint64_t earlier_retries = connection_.retries();
        Loader loader(request_.server, result.index, request_.limits, stop_if_asked);
        attempt(result, [&] { load_and_count(run, loader, result); });
        result.bulk = loader.stop();
        result.bulk.retries += connection_.retries() - earlier_retries;
        result.seconds = watch.seconds();
        if (result.counted) {
            result.error = check_counts(result, *result.counted);
            result.is_complete = !result.error;
        }
    }

    /// After all loads, since the base's own run may be among them.
    void add_dashboard(RunLoad& result) {
        if (dashboards_ && result.is_complete) {
            Dashboards& dashboards = *dashboards_;
            attempt(result, [&] { publish(dashboards, result); });
        }
    }

    [[nodiscard]] int signal() const { return signal_; }

private:
    void attempt(RunLoad& result, const std::function<void()>& step) {
        if (has_stopped_) {
            result.error =
                Error(ErrorKind::io, result.source,
                      result.is_complete ? "its dashboard was not made" : "not loaded, as the export had stopped",
                      "run the command again");
            return;
        }
        try {
            step();
        } catch (const ServerUnusable& error) {
            result.error = error;
            has_stopped_ = true;
        } catch (const Interrupted& interruption) {
            result.error = Error(ErrorKind::io, result.source, "interrupted",
                                 "run the command again to finish; nothing will be doubled");
            signal_ = interruption.signal;
            has_stopped_ = true;
        } catch (...) {
            result.error = formats::current_input_error(result.source);
        }
    }

    void load_and_count(const formats::StudyRun& run, Loader& loader, RunLoad& result) {
        const std::shared_ptr<const Trace> trace = run.open();
        const std::string session = run.label.session();
        const StopSignals signals;
        Index index(connection_, result.index);
        if (request_.replace && index.exists()) {
            // The old documents stay if the new ones cannot all be read. Reading takes little of a load's time.
            exporting::stream_documents(*trace, session, [](const exporting::Document&) { stop_if_asked(); });
            index.remove();
        }
        // Two traces may have one name, such as "traces", but hardly one start as well.
        TimeWriter times;
        index.claim(
            fmt::format("{} of {}", run.label.text(), times.text_of(exporting::origin_of(*trace)).substr(0, 19)));
        result.warnings = exporting::stream_documents(*trace, session, [&](const exporting::Document& document) {
            const auto kind = static_cast<std::size_t>(document.kind);
            loader.add(document.id, document_kind_names[kind], document.json, document.origin);
            ++result.sent[kind];
            if (++documents_ % documents_between_reports == 0 && request_.on_progress) {
                request_.on_progress(documents_);
            }
        });
        loader.finish();
        index.refresh();
        IndexCounts counted{{}, index.count()};
        std::ranges::transform(document_kind_names, counted.by_kind.begin(),
                               [&](std::string_view kind) { return index.count(kind); });
        stop_if_asked();
        result.counted = counted;
    }

    void publish(Dashboards& dashboards, RunLoad& result) {
        const StopSignals signals;
        if (!knows_base_run_) {
            std::ranges::copy(find_base_run(base_, connection_), std::back_inserter(result.warnings));
            knows_base_run_ = true;
        }
        // As the documents spell it, should the folder's name not be UTF-8.
        const std::string session = parse_json(json_string(result.label.session()), result.source).text();
        const Clone clone =
            clone_dashboard(base_, {session, result.index, Index(connection_, result.index).extent_of(session)});
        // Its owner may have changed it since.
        if (const std::optional<std::string> link = request_.replace ? std::nullopt : dashboards.find(clone.id)) {
            result.dashboard = *link;
            result.warnings.emplace_back("its dashboard exists and is left as it is; --replace makes it anew");
            return;
        }
        std::ranges::copy(clone.warnings, std::back_inserter(result.warnings));
        result.dashboard = dashboards.publish(clone);
    }

    const SearchRequest& request_;
    Connection connection_;
    std::optional<Dashboards> dashboards_;
    BaseDashboard base_;
    bool knows_base_run_ = false;
    std::size_t documents_ = 0;
    bool has_stopped_ = false;
    int signal_ = 0;
};

} // namespace

std::uint64_t sum_of(const CountsByKind& counts) {
    return std::accumulate(counts.begin(), counts.end(), std::uint64_t{0});
}

SearchExport export_to_search(const std::vector<formats::StudyRun>& runs, const SearchRequest& request) {
    Exporter exporter(request);
    SearchExport result{request.server.url.shown(), {}};
    std::map<std::string, std::string> sources;
    for (const formats::StudyRun& run : runs) {
        RunLoad& load = result.runs.emplace_back(
            RunLoad{run.path, run.label, request.index.empty() ? index_name(run.label.session()) : request.index});
        if (const auto [first, is_new] = sources.emplace(load.index, run.path); is_new) {
            exporter.load(run, load);
        } else {
            load.error = Error(ErrorKind::invalid, run.path,
                               fmt::format("not loaded, as {} has the same session name", first->second),
                               "load it by itself with --index, or rename its folder");
        }
    }
    for (RunLoad& load : result.runs) {
        exporter.add_dashboard(load);
    }
    result.signal = exporter.signal();
    return result;
}

} // namespace iosage::search
