#include "advise/recognition.h"

#include <algorithm>

#include "base/glob.h"
#include "base/text.h"

namespace iosage {
namespace {

using jobfiles::JobFile;

bool holds_any(const JobFile& file, const std::vector<std::string>& texts) {
    if (texts.empty()) {
        return false;
    }
    const std::string content = lower_case(file.text);
    return std::any_of(texts.begin(), texts.end(),
                       [&](const std::string& text) { return contains(content, lower_case(text)); });
}

bool has_file(const JobView& job, const std::vector<std::string>& patterns) {
    return !patterns.empty() && std::any_of(job.families().begin(), job.families().end(), [&](const Family& family) {
        return path_matches_any(patterns, job.activity().files[family.files.front()].name);
    });
}

} // namespace

bool uses_stack(const Stack& stack, const JobView& job, const JobSetup& setup) {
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
           std::any_of(setup.words.begin(), setup.words.end(), is_argument) || has_file(job, signs.files) ||
           std::any_of(setup.folder.files.begin(), setup.folder.files.end(), is_sign);
}

std::vector<const JobFile*> settings_files(const Stack& stack, const JobSetup& setup) {
    std::vector<std::pair<int, const JobFile*>> ranked;
    const bool takes_any = stack.settings_names.empty() && stack.settings_text.empty();
    for (const JobFile& file : setup.folder.files) {
        const bool by_name = path_matches_any(stack.settings_names, file.path);
        const bool by_text = holds_any(file, stack.settings_text);
        if (file.syntax != jobfiles::Syntax::shell && (by_name || by_text || takes_any)) {
            ranked.emplace_back((setup.is_argument(file) ? 4 : 0) + (by_name ? 2 : 0) + (by_text ? 1 : 0), &file);
        }
    }
    std::stable_sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
    std::vector<const JobFile*> files(ranked.size());
    std::transform(ranked.begin(), ranked.end(), files.begin(), [](const auto& entry) { return entry.second; });
    return files;
}

} // namespace iosage
