#include "explore/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "base/calendar.h"
#include "base/option_values.h"
#include "base/text.h"
#include "explore/report/exploration_report.h"

namespace iosage::explore {
namespace {

constexpr std::size_t rows_in_overview = 5;
constexpr std::size_t rows_in_chosen_view = 20;

std::pair<std::string, std::string> split_pair(std::string_view option, const std::string& text,
                                               std::string_view example) {
    const std::size_t sign = text.find('=');
    if (sign == std::string::npos || sign == 0) {
        throw bad_value(option, text, fmt::format("write, say, {} {}", option, example));
    }
    return {std::string(trim(text.substr(0, sign))), text.substr(sign + 1)};
}

/// Without those that a drill-down has fixed, unless they were asked for.
std::vector<std::string> views_to_show(const ExploreOptions& options, const ExploreRequest& request,
                                       const Exploration& exploration) {
    std::vector<std::string> names;
    for (const View& view : exploration.views) {
        const bool is_fixed =
            view.subject_count == 1 && std::ranges::count(std::views::keys(request.query.within), view.name) > 0;
        if (!options.views.empty() || !is_fixed) {
            names.push_back(view.name);
        }
    }
    return names;
}

} // namespace

EventLayer layer_named(const std::string& name) {
    std::string plain = lower_case(name);
    std::erase(plain, '-');
    const auto* const found = std::find(event_layer_names.begin(), event_layer_names.end(), plain);
    if (found == event_layer_names.end()) {
        throw bad_value("--layer", name,
                        "use one of " +
                            join(std::vector<std::string>(event_layer_names.begin(), event_layer_names.end()), ", "));
    }
    return static_cast<EventLayer>(found - event_layer_names.begin());
}

Nanoseconds bin_width(const std::string& seconds) {
    const auto width = parse_real(seconds) ? parse_real(seconds) : parse_duration(seconds);
    if (!width || !(*width >= 1e-6) || *width > 86400) {
        throw bad_value("--bin", seconds, "use a time from a microsecond to a day, such as 0.5, 10ms or 2min");
    }
    return std::llround(*width * 1e9);
}

ExploreRequest request_of(const ExploreOptions& options, render::Format format) {
    ExploreRequest request = options.request;
    Query& query = request.query;
    request.use_cache = !options.no_cache;
    query.for_page = format == render::Format::html;
    for (const std::string& view : query.for_page ? std::vector<std::string>() : split_lists(options.views)) {
        if (view != "all" && std::count(query.views.begin(), query.views.end(), view) == 0) {
            query.views.push_back(view);
        }
    }
    for (const std::string& text : options.within) {
        query.within.push_back(split_pair("--in", text, "process=3"));
    }
    for (const std::string& condition : options.conditions) {
        query.filters.emplace_back(condition, "--where");
    }
    for (const std::string& text : options.groups) {
        const auto [name, condition] = split_pair("--group", text, "\"input=file ~ '*.h5'\"");
        request.grouping.groups.emplace_back(name, CallFilter(condition, "--group"));
    }
    const bool is_to_read = format == render::Format::text || format == render::Format::markdown;
    const std::size_t usual =
        options.views.size() == 1 && query.views.size() == 1 ? rows_in_chosen_view : rows_in_overview;
    query.only_main_views = is_to_read && options.views.empty();
    query.most_subjects = options.top == 0U ? SIZE_MAX : options.top.value_or(is_to_read ? usual : SIZE_MAX);
    return request;
}

std::string render_as_requested(const ExploreOptions& options, Exploration exploration, render::Format format,
                                render::TextStyle style) {
    const ExploreRequest request = request_of(options, format);
    const std::vector<std::string>& views = request.query.views;
    if ((format == render::Format::text || format == render::Format::markdown) && !views.empty() &&
        std::ranges::count(views, "call") == 0) {
        exploration.character.reset();
    }
    return render_exploration(exploration, format, style, views_to_show(options, request, exploration));
}

} // namespace iosage::explore
