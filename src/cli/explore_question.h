#pragma once

#include "app/explore/explorer.h"
#include "report/format.h"

namespace iosage::cli {

/// The options of `explore` as they were given, on the command line or from Python.
struct ExploreQuestion {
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
ExploreRequest request_of(const ExploreQuestion& question, Format format);

/// Of an exploration that answers `request_of` the same question and format.
std::string render_answer(const ExploreQuestion& question, Exploration exploration, Format format, TextStyle style);

} // namespace iosage::cli
