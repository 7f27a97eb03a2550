#pragma once

#include "explore/explorer.h"
#include "render/format.h"

namespace iosage::explore {

/// The options of `explore` as they were given, on the command line or from Python.
struct ExploreOptions {
    ExploreRequest request;
    std::vector<std::string> views;
    std::vector<std::string> within;
    std::vector<std::string> conditions;
    std::vector<std::string> groups;
    std::optional<std::size_t> top;
    bool no_cache = false;
};

/// These throw a usage Error that names the option.
EventLayer layer_named(const std::string& name);
Nanoseconds bin_width(const std::string& seconds);

/// What to compute, which depends on how much the format shows.
ExploreRequest request_of(const ExploreOptions& options, render::Format format);

/// Of an exploration that answers `request_of` the same options and format.
std::string render_as_requested(const ExploreOptions& options, Exploration exploration, render::Format format,
                                render::TextStyle style);

} // namespace iosage::explore
