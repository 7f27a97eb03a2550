#include <fmt/format.h>

#include "python/commands.h"
#include "workflow/report/report.h"

namespace iosage::python {
namespace {

using enum Column::Kind;
using iosage::workflow::Analysis;

workflow::WorkflowReports reports_of(const Arguments& arguments) {
    workflow::WorkflowRequest request{arguments.list("inputs"), {}};
    const std::vector<std::string> patterns = arguments.list("stage_patterns");
    for (const std::string& name : arguments.list("stage_names")) {
        request.stages.push_back({name, patterns.at(request.stages.size())});
    }
    workflow::WorkflowReports reports = workflow::diagnose_workflows(request, arguments.settings());
    if (reports.reports.empty()) {
        throw Error(reports.errors.at(0));
    }
    return reports;
}

/// JSON leaves out the tasks of a large workflow, so this has the columns of the CSV.
Frame task_frame(const Analysis& analysis) {
    Frame frame{{"task", text},          {"stage", text},           {"state", text},
                {"start_seconds", real}, {"runtime_seconds", real}, {"queue_seconds", real},
                {"io_seconds", real},    {"bytes_read", real},      {"bytes_written", real},
                {"critical", flag},      {"staging_seconds", real}};
    workflow::for_each_task_row(analysis, [&](render::Cells cells) {
        // It lacks the first, the workflow's name, and the last but one, the parents.
        for (std::size_t column = 0; column < frame.size(); ++column) {
            cells[column + (column + 1 < frame.size() ? 1 : 2)].visit_stored([&]<class T>(T value) {
                if constexpr (std::same_as<T, std::string_view>) {
                    frame[column].add_text(value);
                } else {
                    frame[column].add_value(value);
                }
            });
        }
    });
    return frame;
}

Result result_of(workflow::WorkflowReport report) {
    const auto one = std::make_shared<workflow::WorkflowReports>();
    one->reports.push_back(std::move(report));
    return {[one](render::Format format) { return workflow::render_workflows(*one, format, {}); },
            {{"tasks", [one] { return task_frame(one->reports[0].analysis); }}}};
}

} // namespace

Result workflow(const Arguments& arguments) {
    workflow::WorkflowReports reports = reports_of(arguments);
    if (reports.reports.size() > 1) {
        throw usage_error(fmt::format("workflow takes one run, and the inputs hold {}", reports.reports.size()),
                          "name one, or use workflow_all");
    }
    Result result = result_of(std::move(reports.reports[0]));
    result.errors = std::move(reports.errors);
    return result;
}

Result workflow_all(const Arguments& arguments) {
    workflow::WorkflowReports reports = reports_of(arguments);
    Result all{.errors = reports.errors};
    all.render = [text = workflow::render_workflows(reports, render::Format::text, {})](render::Format /*format*/) {
        return text;
    };
    for (workflow::WorkflowReport& report : reports.reports) {
        all.items.push_back(std::make_shared<Result>(result_of(std::move(report))));
    }
    return all;
}

} // namespace iosage::python
