#include <fmt/format.h>

#include <cmath>

#include "explore/options.h"
#include "explore/report/exploration_report.h"
#include "python/commands.h"

namespace iosage::python {
namespace {

explore::ExploreOptions options_of(const Arguments& arguments, const Settings& settings) {
    explore::ExploreOptions options{.views = arguments.list("views"),
                                    .within = arguments.list("within"),
                                    .conditions = arguments.list("where"),
                                    .groups = arguments.list("groups"),
                                    .top = arguments.integer("top", 0),
                                    .no_cache = !arguments.has("cache")};
    explore::ExploreRequest& request = options.request;
    if (const auto layer = arguments.text("layer")) {
        request.query.layer = explore::layer_named(*layer);
    }
    if (const auto seconds = arguments.text("bin_seconds")) {
        request.binning.width = explore::bin_width(*seconds);
    }
    request.query.threads = settings.threads.value_or(0);
    request.binning.whole_calls = arguments.has("whole_calls");
    request.rule_files = arguments.list("rules");
    request.like = arguments.text("like").value_or("");
    request.only_counters = arguments.has("counters");
    request.anonymise = arguments.has("anonymize");
    return options;
}

/// A field has no type while it is unknown, and counts are doubles there.
Column::Kind kind_of(std::string_view field) {
    if (field == "name" || field == "level" || field == "costliest_call" || field == "findings") {
        return Column::Kind::text;
    }
    const bool is_real = field.ends_with("seconds") || field == "slope" || field == "angle";
    return is_real ? Column::Kind::real : Column::Kind::integer;
}

void add_field(Column& column, const explore::Field& field) {
    if (const auto* text = std::get_if<std::string>(&field.value)) {
        column.add_text(*text);
    } else if (const auto* number = std::get_if<double>(&field.value)) {
        const bool is_whole = *number == std::trunc(*number) && std::abs(*number) < 9e18;
        is_whole ? column.add_integer(static_cast<std::int64_t>(*number)) : column.add_real(*number);
    } else {
        column.add_unknown();
    }
}

Frame view_frame(const explore::Workload& workload, const explore::View& view) {
    Frame frame;
    for (const explore::Field& field : explore::subject_row({}, {})) {
        frame.emplace_back(std::string(field.name), kind_of(field.name));
    }
    for (const explore::Subject& subject : view.subjects) {
        auto column = frame.begin();
        for (const explore::Field& field : explore::subject_row(workload, subject)) {
            add_field(*column++, field);
        }
    }
    return frame;
}

} // namespace

Result explore(const Arguments& arguments) {
    const Settings settings = arguments.settings();
    const explore::ExploreOptions options = options_of(arguments, settings);
    const explore::ExploreRequest request = explore::request_of(options, render::Format::json);
    const formats::InputList inputs = arguments.inputs();
    if (explore::are_several_runs(inputs)) {
        throw usage_error(fmt::format("explore takes one job, and {} runs were given", inputs.paths.size()),
                          "name one of them, or compare them with explore_runs");
    }
    Result result{.errors = inputs.errors};
    const auto ask = explore::keep_job(inputs, request, settings, result.errors);
    const auto whole = std::make_shared<const explore::Exploration>(ask(request.query));
    // Text and pages show other views and rows than JSON does.
    result.render = [=](render::Format format) {
        return format == render::Format::json
                   ? explore::exploration_json(*whole)
                   : explore::render_as_requested(options, ask(explore::request_of(options, format).query), format, {});
    };
    result.brief_json = [whole] {
        return explore::exploration_json({.workload = whole->workload,
                                          .selection = whole->selection,
                                          .findings = whole->findings,
                                          .phases = whole->phases,
                                          .bin_seconds = whole->bin_seconds,
                                          .resemblance = whole->resemblance,
                                          .warnings = whole->warnings});
    };
    for (const explore::View& view : whole->views) {
        result.tables.emplace_back(view.name, [whole, &view] { return view_frame(whole->workload, view); });
    }
    return result;
}

Result explore_runs(const Arguments& arguments) {
    const Settings settings = arguments.settings();
    const explore::ExploreRequest request = explore::request_of(options_of(arguments, settings), render::Format::json);
    const formats::InputList inputs = arguments.inputs();
    if (!explore::are_several_runs(inputs)) {
        throw usage_error("explore_runs takes several runs, each the folder of a trace",
                          "for one trace, or the logs of one job, use explore");
    }
    Result result{.errors = inputs.errors};
    const bool is_each_named = inputs.paths == arguments.list("inputs");
    result.render = [compared = iosage::explore::explore_runs(inputs, is_each_named, request, settings, result.errors)](
                        render::Format format) { return explore::render_compared_runs(compared, format, {}); };
    return result;
}

} // namespace iosage::python
