#include "advise/recognition.h"

#include <algorithm>
#include <filesystem>

#include "base/glob.h"
#include "base/text.h"
#include "support/jobfiles/variables.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;

bool holds_any(const JobFile& file, const std::vector<std::string>& texts) {
    if (texts.empty()) {
        return false;
    }
    const std::string content = lower_case(file.text);
    return std::ranges::any_of(texts, [&](const std::string& text) { return contains(content, lower_case(text)); });
}

bool has_file(const detect::JobView& job, const std::vector<std::string>& patterns) {
    return !patterns.empty() && std::ranges::any_of(job.families(), [&](const detect::Family& family) {
        return path_matches_any(patterns, job.activity().files[family.files.front()].name);
    });
}

/// What the script says for a file: it works in the file's folder, or makes the real input from it.
int weight_in_script(const JobFile& file, const Launch& launch) {
    const std::filesystem::path folder = std::filesystem::path(file.path).parent_path();
    int weight = folder == std::filesystem::path(launch.script->path).parent_path() ? 1 : 0;
    for (const jobfiles::ScriptCommand& command : std::span(launch.commands).first(launch.index)) {
        const std::string_view program = command.first_word();
        const bool copies = program == "cp" || program == "ln" || program == "mv";
        for (std::size_t at = 1; at + (copies ? 1 : 0) < command.words.size(); ++at) {
            const std::string word = jobfiles::expand_word(*launch.script, command, command.words[at].text);
            if (program == "cd" && !folder.empty() &&
                base_name(word.substr(0, word.find_last_not_of('/') + 1)) == folder.filename()) {
                weight = std::max(weight, 8);
            } else if ((copies || program == "sed" || program == "cat") && base_name(word) == base_name(file.path)) {
                weight = 16;
            }
        }
    }
    return weight;
}

} // namespace

bool uses_stack(const Stack& stack, const detect::JobView& job, const JobSetup& setup) {
    if (!stack.signs) {
        return true;
    }
    const Signs& signs = *stack.signs;
    const auto is_argument = [&](const std::string& word) {
        return path_matches_any(signs.arguments, lower_case(word));
    };
    const auto is_sign = [&](const JobFile& file) {
        return path_matches_any(signs.job_files, file.path) || holds_any(file, signs.text);
    };
    return matches_any(signs.programs, setup.program) || job.profile().present.has_any(signs.modules) ||
           std::ranges::any_of(setup.words, is_argument) || has_file(job, signs.files) ||
           std::ranges::any_of(setup.folder.files, is_sign);
}

std::vector<SettingsFile> settings_files(const Stack& stack, const JobSetup& setup) {
    std::vector<SettingsFile> files;
    const bool takes_any = stack.settings_names.empty() && stack.settings_text.empty();
    for (const JobFile& file : setup.folder.files) {
        const bool by_name = path_matches_any(stack.settings_names, file.path);
        const bool by_text = holds_any(file, stack.settings_text);
        if (file.syntax != jobfiles::Syntax::shell && (by_name || by_text || takes_any)) {
            const int by_script = setup.launch ? weight_in_script(file, *setup.launch) : 0;
            files.push_back(
                {&file, by_script + (setup.is_argument(file) ? 8 : 0) + (by_name ? 4 : 0) + (by_text ? 2 : 0)});
        }
    }
    std::ranges::stable_sort(files, std::greater(), &SettingsFile::likelihood);
    return files;
}

} // namespace iosage::advise
