#include <algorithm>

#include "advise/patch.h"
#include "base/text.h"
#include "fuzz/bundle.h"
#include "fuzz/checks.h"
#include "fuzz/samples.h"
#include "fuzz/slow_steps.h"
#include "fuzz/targets.h"
#include "support/jobfiles/diff.h"
#include "support/jobfiles/settings.h"
#include "support/jobfiles/variables.h"
#include "support/syntax/program.h"

namespace iosage::fuzz {
namespace {

using namespace jobfiles;

/// Each edit reads the file again, so only the first and the last are tried.
template <class Item> std::vector<Item> both_ends(const std::vector<Item>& items) {
    return items.size() <= 2 ? items : std::vector{items.front(), items.back()};
}

/// Empty if the edit was refused, or the file has a fault.
std::optional<JobFile> edited(const JobFile& file, const std::optional<std::vector<TextEdit>>& edits) {
    if (!edits) {
        return std::nullopt;
    }
    JobFile result{file.path, apply_edits(file.text, *edits), file.syntax};
    require(result.text == file.text || !unified_diff(file.path, file.text, *edits).empty(), "an edit has a patch");
    require(apply_edits(file.text, edits_between(file.text, result.text)) == result.text, "a patch loses no byte");
    if (check_syntax(file)) {
        return std::nullopt;
    }
    require(!check_syntax(result), "an edit leaves a sound file sound");
    return result;
}

void edit_settings(const JobFile& file) {
    const std::vector<Setting> settings = read_settings(file);
    for (const Setting& setting : settings) {
        require(setting.begin <= setting.end && setting.end <= file.text.size(), "a setting lies within the text");
    }
    for (const Setting& setting : both_ends(settings)) {
        KeyPath added = setting.key;
        added.back() = "added";
        for (const KeyPath& key : {setting.key, added}) {
            if (const auto result = edited(file, set_setting(file, key, "7"))) {
                const std::vector<Setting> found = find_settings(*result, key);
                // A namelist gets it once for each of its values.
                require(!found.empty() && contains(found.back().value, "7"), "a value that was set reads back");
            }
        }
        if (const auto result = edited(file, remove_setting(file, setting.key))) {
            require(read_settings(*result).size() <= settings.size(), "a removal adds no setting");
        }
    }
}

void edit_commands(const JobFile& file) {
    const std::vector<ScriptCommand> commands = read_commands(file);
    for (const ScriptCommand& command : commands) {
        require(command.begin < command.end && command.end <= file.text.size(), "a command lies within the text");
    }
    for (const ScriptCommand& command : both_ends(commands)) {
        expand_word(file, command, command.words.empty() ? "$HOME" : command.words.back().text);
        edited(file, set_variable(file, "OMP_NUM_THREADS", "a b", command));
        edited(file, unset_variable(file, "OMP_NUM_THREADS", command));
    }
}

/// Python has its own parser.
void read_as_code(const std::string& text) {
    using enum syntax::Language;
    const syntax::Program program(syntax::parse({{"a.c", text, c}, {"a.f90", text, fortran}, {"a.R", text, r}}));
    for (const auto& tree : program.trees()) {
        for (std::size_t index = 1; index < std::min<std::size_t>(tree->nodes.size(), 50); ++index) {
            static_cast<void>(program.origins(tree->nodes[index]));
            static_cast<void>(program.number(tree->nodes[index]));
            static_cast<void>(tree->nodes[index].text());
        }
    }
}

} // namespace

/// The first name of the first path says which scenario's log the files go with.
void read_job_files(std::string_view input) {
    const std::vector<BundledFile> given = unbundle(input);
    advise::JobFolder folder;
    for (const auto& [whole_path, text] : given) {
        const std::string path = whole_path.substr(whole_path.find('/') + 1);
        if (folder.find(path) == nullptr) {
            const JobFile& file = folder.files.emplace_back(JobFile{path, text, recognise_syntax(path, text)});
            edit_settings(file);
            edit_commands(file);
            read_as_code(text);
        }
    }
    if (!takes_slow_step()) {
        return;
    }
    SampleJob& job = sample_job(given[0].path.substr(0, given[0].path.find('/')));
    detect::Diagnosis diagnosis = job.diagnosis;
    const advise::Advice advice = shipped().advisor.advise(job.view, diagnosis, shipped().cards, folder);
    advise::make_patch(advice.recommendations, folder, {true, true, true, true});
    for (const advise::Recommendation& recommendation : advice.recommendations) {
        const advise::JobFolder changed = advise::with_change(folder, recommendation).value_or(advise::JobFolder());
        for (const JobFile& file : changed.files) {
            const JobFile* before = folder.find(file.path);
            require(before == nullptr || before->text == file.text || check_syntax(*before) || !check_syntax(file),
                    "a remedy leaves a sound file sound");
        }
    }
}

} // namespace iosage::fuzz
