#pragma once

#include "python/arguments.h"
#include "python/frame.h"
#include "render/format.h"

namespace iosage::python {

/// What a command found. It keeps no file open, and any threads may use it at once.
struct Result {
    std::function<std::string(render::Format)> render{};
    /// The tables that can be long, each made when it is asked for.
    std::vector<std::pair<std::string, std::function<Frame()>>> tables{};
    /// Of a command that takes many jobs or runs.
    std::vector<std::shared_ptr<Result>> items{};
    /// The inputs that were left out.
    std::vector<Error> errors{};
    /// Instead of the whole JSON, for the tables that are taken from that.
    std::function<std::string()> brief_json{};

    [[nodiscard]] std::string outline() const { return brief_json ? brief_json() : render(render::Format::json); }
};

Result read(const Arguments& arguments);
Result diagnose(const Arguments& arguments);
Result diagnose_all(const Arguments& arguments);
Result explore(const Arguments& arguments);
Result explore_runs(const Arguments& arguments);
Result compare(const Arguments& arguments);
Result workflow(const Arguments& arguments);
Result workflow_all(const Arguments& arguments);
Result fleet_open(const Arguments& arguments);
Result fleet_stats(const Arguments& arguments);
Frame fleet_jobs(const Arguments& arguments);
Frame fleet_pages(const Arguments& arguments);
Frame fleet_sql(const Arguments& arguments, const sqlite::Row& parameters);

} // namespace iosage::python
