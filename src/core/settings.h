#pragma once

#include <optional>
#include <string>

namespace iosage::inline core {

/// What flags, IOSAGE_* variables and settings files can all set. Empty means "not set here".
struct Settings {
    std::optional<double> threshold;
    std::optional<unsigned> threads;
    std::optional<std::string> model;
    std::optional<std::string> knowledge;
    std::optional<std::string> log_dir;
    /// The site's file. It gives defaults for all the others, so no file can set it.
    std::optional<std::string> site;
    std::optional<std::string> llm_provider;
    std::optional<std::string> llm_url;
    std::optional<std::string> llm_model;
};

inline constexpr unsigned most_threads = 4096;

/// Fills what `flags` leaves open: from the environment, then the user's file, then the site's.
Settings resolve_settings(Settings flags);

} // namespace iosage::inline core
