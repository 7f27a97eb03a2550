#include "train/scenario.h"

#include <algorithm>
#include <filesystem>

#include "advise/job_files.h"
#include "base/folders.h"
#include "base/input_file.h"
#include "base/text.h"

namespace iosage::train {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t format_version = 1;

Scenario load_scenario(const fs::path& folder) {
    const std::string path = folder / "scenario.toml";
    const Node root = parse_toml(read_file(path), path);
    if (root.at("format_version").integer(1, INT32_MAX) > format_version) {
        throw root.at("format_version").error("this scenario is for a newer IOSage", "upgrade IOSage");
    }
    root.allow_keys({"format_version", "about", "profile", "patterns", "helpful"});
    advise::LoadedJobFiles files = advise::load_job_files({folder / "files"});
    if (!files.errors.empty()) {
        throw Error(files.errors[0]);
    }
    // The path of a scenario would give its answer away to a language model.
    const fs::path inside = fs::canonical(folder / "files");
    const fs::path base = fs::canonical(files.folder.root);
    for (jobfiles::JobFile& file : files.folder.files) {
        file.path = (base / file.path).lexically_relative(inside);
    }
    files.folder.root = inside;
    Scenario scenario{fs::canonical(folder).filename(), folder / "job.darshan", std::move(files.folder),
                      root.at("patterns").texts()};
    if (const Node* helpful = root.find("helpful")) {
        helpful->allow_keys({"file", "words"});
        scenario.helpful_file = helpful->at("file").text();
        scenario.helpful_words = helpful->at("words").texts();
    }
    return scenario;
}

std::string without_blanks(std::string_view text) {
    std::string result = lower_case(text);
    std::erase_if(result, is_blank);
    return result;
}

} // namespace

bool Scenario::is_helpful(const advise::Recommendation& recommendation) const {
    std::string text;
    for (const advise::Edit& edit : recommendation.edits) {
        for (const jobfiles::LineChange& change :
             edit.file == helpful_file ? std::span(edit.lines) : std::span<const jobfiles::LineChange>()) {
            text += edit.key + '|' + join(change.old_lines, "|") + '|' + join(change.new_lines, "|") + '|';
        }
    }
    if (recommendation.edits.empty()) {
        text = recommendation.summary;
        for (const advise::LooseSetting& setting : recommendation.settings) {
            text += '|' + setting.text;
        }
    }
    text = without_blanks(text);
    return !helpful_words.empty() && std::ranges::all_of(helpful_words, [&](const std::string& entry) {
        const std::vector<std::string_view> spellings = split(entry, '|');
        return std::ranges::any_of(spellings,
                                   [&](std::string_view word) { return contains(text, without_blanks(word)); });
    });
}

std::vector<Scenario> load_scenarios(const std::string& folder) {
    if (path_exists(fs::path(folder) / "scenario.toml")) {
        return {load_scenario(folder)};
    }
    std::vector<Scenario> scenarios;
    for (const FolderEntry& entry : list_folder(folder)) {
        if (path_exists(entry.path + "/scenario.toml")) {
            scenarios.push_back(load_scenario(entry.path));
        }
    }
    if (scenarios.empty()) {
        throw Error(ErrorKind::not_found, folder, "there is no scenario.toml in it or in its subfolders",
                    "name a folder such as examples/scenarios/ of IOSage's source");
    }
    return scenarios;
}

} // namespace iosage::train
