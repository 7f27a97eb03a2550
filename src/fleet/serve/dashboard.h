#pragma once

#include <string>

#include "base/embedded.h"
#include "fleet/serve/http.h"
#include "fleet/serve/loader.h"

namespace iosage::serve {

/// The style sheets and scripts of page/, sorted by path. The build generates the definition.
std::span<const EmbeddedFile> dashboard_assets();

/// The one page, with its style and script inside it and nothing of the fleet.
struct WebPage {
    std::string html;
    std::string security_policy;
};

WebPage make_page();

/// The routes. It starts to load the fleet at once, and answers from many threads meanwhile.
class Dashboard {
public:
    /// Throws if the store cannot be opened.
    Dashboard(DashboardRequest request, std::string token);

    /// A streamed response must not outlive the dashboard.
    Response answer(const Request& request);

private:
    struct CachedModel {
        std::mutex mutex;
        std::string json;
    };

    Response route(const Request& request);
    Response conversation(const fleet::Stats& stats, std::string_view number);
    Response cluster(const Snapshot& snapshot, std::string_view path);
    Response export_jobs(const Snapshot& snapshot, const Request& request);

    DashboardRequest request_;
    std::string token_;
    WebPage page_;
    /// No statement outlives the hold on this, so an idle dashboard never keeps a scan waiting.
    std::mutex store_mutex_;
    std::unique_ptr<fleet::Store> store_;
    std::mutex models_mutex_;
    std::map<std::uint32_t, CachedModel> models_;
    /// One fit at a time is enough for a shared machine.
    std::mutex fitting_mutex_;
    Loader loader_;
};

} // namespace iosage::serve
