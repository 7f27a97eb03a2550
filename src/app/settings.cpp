#include "app/settings.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/document.h"
#include "base/environment.h"
#include "base/input_file.h"
#include "base/text.h"

namespace iosage {
namespace {

namespace fs = std::filesystem;

void fill_gaps(Settings& settings, const Settings& fallback) {
    const auto fill = [](auto& own, const auto& other) { own = own ? own : other; };
    fill(settings.threshold, fallback.threshold);
    fill(settings.threads, fallback.threads);
    fill(settings.model, fallback.model);
    fill(settings.knowledge, fallback.knowledge);
    fill(settings.log_dir, fallback.log_dir);
}

std::optional<double> number_from_environment(const std::string& name, double highest) {
    const auto text = environment_variable(name);
    if (!text) {
        return std::nullopt;
    }
    const auto value = parse_real(*text);
    if (!value || !(*value >= 0) || *value > highest) {
        throw usage_error(fmt::format("{} is \"{}\"", name, *text), fmt::format("use a number from 0 to {}", highest));
    }
    return value;
}

Settings from_environment() {
    Settings settings;
    settings.threshold = number_from_environment("IOSAGE_THRESHOLD", 1);
    if (const auto threads = number_from_environment("IOSAGE_THREADS", most_threads)) {
        settings.threads = static_cast<unsigned>(*threads);
    }
    settings.model = environment_variable("IOSAGE_MODEL");
    settings.knowledge = environment_variable("IOSAGE_KNOWLEDGE");
    settings.log_dir = environment_variable("IOSAGE_LOG_DIR");
    return settings;
}

/// A path in a settings file counts from that file's folder, or with ~/ from the user's home.
std::optional<std::string> path_setting(const Node& root, std::string_view key, const fs::path& file) {
    const Node* value = root.find(key);
    if (value == nullptr) {
        return std::nullopt;
    }
    if (const auto home = environment_variable("HOME"); home && value->text().starts_with("~/")) {
        return *home + value->text().substr(1);
    }
    return file.parent_path() / value->text();
}

/// A file that a variable names must exist; the usual one need not.
Settings from_file(const std::string& variable, const std::optional<std::string>& usual) {
    const auto named = environment_variable(variable);
    std::error_code ignored;
    if (!named && !(usual && fs::exists(*usual, ignored))) {
        return {};
    }
    const std::string path = named ? *named : usual.value_or("");
    const Node root = parse_toml(read_file(path), path);
    root.allow_keys({"threshold", "threads", "model", "knowledge", "log_dir"});
    Settings settings;
    if (const Node* threshold = root.find("threshold")) {
        settings.threshold = threshold->number(0, 1);
    }
    if (const Node* threads = root.find("threads")) {
        settings.threads = static_cast<unsigned>(threads->integer(0, most_threads));
    }
    settings.model = path_setting(root, "model", path);
    settings.knowledge = path_setting(root, "knowledge", path);
    settings.log_dir = path_setting(root, "log_dir", path);
    return settings;
}

std::optional<std::string> usual_user_file() {
    if (const auto folder = environment_variable("XDG_CONFIG_HOME")) {
        return *folder + "/iosage/config.toml";
    }
    const auto home = environment_variable("HOME");
    return home ? std::optional(*home + "/.config/iosage/config.toml") : std::nullopt;
}

} // namespace

Settings resolve_settings(Settings flags) {
    fill_gaps(flags, from_environment());
    fill_gaps(flags, from_file("IOSAGE_CONFIG", usual_user_file()));
    fill_gaps(flags, from_file("IOSAGE_SITE", "/etc/iosage/site.toml"));
    return flags;
}

} // namespace iosage
