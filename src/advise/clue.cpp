#include "advise/clue.h"

#include <algorithm>

#include "advise/actions/step.h"
#include "base/glob.h"
#include "base/text.h"
#include "support/jobfiles/script.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;

bool is_comment(std::string_view line, const JobFile& file) {
    const bool is_directive = !file.path.ends_with(".py") && line.starts_with("#define");
    return (line.starts_with('#') && !is_directive) || line.starts_with("//") || line.starts_with("* ") ||
           line.starts_with('!') || line.starts_with(';');
}

bool has_text(const Clue& clue, const JobFile& file) {
    if (!clue.in.empty() && !path_matches_any(clue.in, lower_case(file.path))) {
        return false;
    }
    const std::string content = lower_case(file.text);
    return std::ranges::any_of(split(content, '\n'), [&](std::string_view line) {
        return !is_comment(trim(line), file) && matches_any(clue.text, line);
    });
}

/// In the log's command, or in the script that starts it; without one, in any script.
bool has_word(const Clue& clue, const JobSetup& setup) {
    const auto fits = [&](std::string_view text) {
        const std::string lower = lower_case(text);
        return matches_any(clue.words, lower) || std::ranges::any_of(split_words(lower), [&](std::string_view word) {
                   return matches_any(clue.words, word);
               });
    };
    const auto is_in_step = [&](const jobfiles::Step& step) {
        return std::ranges::any_of(step.command.words, fits, &jobfiles::Word::text) ||
               std::ranges::any_of(step.command.assignments, [&](const jobfiles::Word& word) {
                   return fits(std::string_view(word.text).substr(word.text.find('=') + 1));
               });
    };
    return std::ranges::any_of(setup.words, fits) || std::ranges::any_of(setup.folder.files, [&](const JobFile& file) {
               return file.syntax == jobfiles::Syntax::shell && (!setup.launch || setup.launch->script == &file) &&
                      std::ranges::any_of(jobfiles::scan_script(file).steps, is_in_step);
           });
}

bool has_input(const Clue& clue, const detect::JobView& job) {
    return std::ranges::any_of(job.activity().files, [&](const detect::FileUse& file) {
        return file.amounts[detect::Amount::bytes] > 0 && file.amounts[detect::Amount::bytes_written] == 0 &&
               path_matches_any(clue.reads, file.name);
    });
}

bool shows(const Clue& clue, const Stack& stack, const Facts& facts) {
    const JobSetup& setup = facts.setup();
    const auto is_shown = [&](const Clue& other) { return shows(other, stack, facts); };
    return facts.all_hold(clue.when) && (!clue.has || may_be_set({*clue.has, stack, facts})) &&
           (clue.text.empty() ||
            std::ranges::any_of(setup.folder.files, [&](const JobFile& file) { return has_text(clue, file); })) &&
           (clue.words.empty() || has_word(clue, setup)) && (clue.reads.empty() || has_input(clue, facts.job())) &&
           std::ranges::all_of(clue.with, is_shown) && std::ranges::none_of(clue.without, is_shown);
}

} // namespace

bool shows_any(const std::vector<Clue>& clues, const Stack& stack, const Facts& facts) {
    return std::ranges::any_of(clues, [&](const Clue& clue) { return shows(clue, stack, facts); });
}

std::string hazard_of(const Remedy& remedy, const Stack& stack, const Facts& facts) {
    std::vector<std::string> hazards;
    if (!remedy.hazard.empty() && !shows_any(remedy.safe_if, stack, facts)) {
        hazards.push_back(remedy.hazard);
    }
    for (const Clue& clue : remedy.hazard_if) {
        if (shows(clue, stack, facts)) {
            hazards.push_back(clue.hazard);
        }
    }
    return facts.fill(join(hazards, " "));
}

} // namespace iosage::advise
