#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "base/units.h"
#include "workflow/analysis.h"

namespace iosage::workflow {
namespace {

/// Its endings that can stand for it, from the shortest to the whole.
std::vector<std::string_view> endings_of(std::string_view name) {
    // WfFormat has dots for Nextflow's colons. One dot alone is more likely a script's extension.
    const bool has_scopes = !contains(name, " ") && (contains(name, ":") || std::ranges::count(name, '.') > 1);
    const char mark = contains(name, ":") ? ':' : '.';
    std::vector<std::string_view> endings;
    for (std::size_t at = has_scopes ? name.size() : 0; at-- > 0;) {
        if (const std::size_t length = name.size() - at - 1; name[at] == mark && length > (mark == ':' ? 0 : 3)) {
            endings.push_back(name.substr(at + 1));
        }
        // Nobody nests deeper, and a hostile name would take quadratic time.
        if (endings.size() == 16) {
            break;
        }
    }
    endings.push_back(name);
    return endings;
}

} // namespace

std::vector<std::string> short_names(const std::vector<std::string>& names) {
    std::map<std::string_view, int> uses;
    for (const std::string& name : names) {
        for (const std::string_view ending : endings_of(name)) {
            ++uses[ending];
        }
    }
    std::vector<std::string> labels;
    std::ranges::transform(names, std::back_inserter(labels), [&](const std::string& name) {
        const std::vector<std::string_view> endings = endings_of(name);
        const auto own = std::ranges::find_if(endings, [&](std::string_view ending) { return uses[ending] == 1; });
        return own == endings.end() ? name : std::string(*own);
    });
    return labels;
}

std::string labels_in_words(const Analysis& analysis, std::span<const Index> stages) {
    constexpr std::size_t most_named = 4;
    const std::size_t named = stages.size() > most_named ? most_named - 1 : stages.size();
    std::vector<std::string> words;
    std::ranges::transform(stages.first(named), std::back_inserter(words),
                           [&](Index stage) { return analysis.labels[stage]; });
    if (named < stages.size()) {
        words.push_back(format_count(stages.size() - named, "more stage"));
    }
    return words.size() < 2
               ? join(words, "")
               : fmt::format("{} and {}", join(std::span(words).first(words.size() - 1), ", "), words.back());
}

} // namespace iosage::workflow
