#include "core/settings.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/environment.h"
#include "base/folders.h"
#include "base/input_file.h"
#include "base/node.h"
#include "base/text.h"

namespace iosage::inline core {
namespace {

namespace fs = std::filesystem;

void fill_gaps(Settings& settings, const Settings& fallback) {
    const auto fill = [](auto& own, const auto& other) { own = own ? own : other; };
    fill(settings.threshold, fallback.threshold);
    fill(settings.threads, fallback.threads);
    fill(settings.model, fallback.model);
    fill(settings.knowledge, fallback.knowledge);
    fill(settings.log_dir, fallback.log_dir);
    fill(settings.site, fallback.site);
    // A provider and a URL make one choice: the site's URL must not get the key of the user's provider.
    if (!settings.llm_provider && !settings.llm_url) {
        settings.llm_provider = fallback.llm_provider;
        settings.llm_url = fallback.llm_url;
        fill(settings.llm_model, fallback.llm_model);
    } else if (!fallback.llm_provider && !fallback.llm_url) {
        fill(settings.llm_model, fallback.llm_model);
    }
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
    settings.site = environment_variable("IOSAGE_SITE");
    settings.llm_provider = environment_variable("IOSAGE_LLM_PROVIDER");
    settings.llm_url = environment_variable("IOSAGE_LLM_URL");
    settings.llm_model = environment_variable("IOSAGE_LLM_MODEL");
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

/// A file that is named must exist; the usual one need not.
std::optional<std::string> named_or_usual(const std::optional<std::string>& named,
                                          const std::optional<std::string>& usual) {
    return named || !(usual && path_exists(*usual)) ? named : usual;
}

std::optional<std::string> text_setting(const Node& root, std::string_view key) {
    const Node* value = root.find(key);
    return value == nullptr ? std::nullopt : std::optional(value->text());
}

Settings from_file(const std::optional<std::string>& file, bool is_site) {
    if (!file) {
        return {};
    }
    const std::string& path = *file;
    const Node root = parse_toml(read_file(path), path);
    root.allow_keys({"threshold", "threads", "model", "knowledge", "log_dir", "llm_provider", "llm_url", "llm_model",
                     "site", "remedy"});
    for (const std::string_view key : {"site", "remedy"}) {
        if (!is_site && root.find(key) != nullptr) {
            throw root.at(key).error("this belongs in a site file",
                                     "move it to a file of its own, and name that with --site");
        }
    }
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
    settings.llm_provider = text_setting(root, "llm_provider");
    settings.llm_url = text_setting(root, "llm_url");
    settings.llm_model = text_setting(root, "llm_model");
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
    fill_gaps(flags, from_file(named_or_usual(environment_variable("IOSAGE_CONFIG"), usual_user_file()), false));
    flags.site = named_or_usual(flags.site, "/etc/iosage/site.toml");
    fill_gaps(flags, from_file(flags.site, true));
    return flags;
}

} // namespace iosage::inline core
