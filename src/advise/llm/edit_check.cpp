#include "advise/llm/edit_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "advise/actions/step.h"
#include "advise/candidate.h"
#include "advise/edit.h"
#include "advise/llm/additions.h"
#include "advise/llm/source_check.h"
#include "advise/patch.h"
#include "advise/recognition.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "support/syntax/tree.h"

namespace iosage::advise {
namespace {

using jobfiles::JobFile;

/// The commands that a remedy may add or change. None of them runs another program or removes a file.
constexpr std::array<std::string_view, 9> harmless_programs{
    "export", "unset", "mkdir", "lfs setstripe", "sbcast", "dump", "dump_modify", "restart", "thermo_modify"};
/// Options of those commands.
constexpr std::string_view known_options = "-c -S -p -E --stripe-count --stripe-size";

bool mentions(std::string_view text, std::string_view key) {
    const auto is_part = [](char c) { return is_name_character(c) || c == '-'; };
    for (std::size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
        if ((at == 0 || !is_part(text[at - 1])) &&
            (at + key.size() == text.size() || !is_part(text[at + key.size()]))) {
            return true;
        }
    }
    return false;
}

bool sets(const Action& action, std::string_view key) {
    const bool is_hint_list = action.kind == ActionKind::hint && (key == "MPICH_MPIIO_HINTS" || key == "ROMIO_HINTS");
    return (key.starts_with('-') ? action.key == key : lower_case(action.key) == lower_case(key)) ||
           action.carrier == key || is_hint_list || std::ranges::count(action.options, key) > 0;
}

bool sets(const Remedy& remedy, std::string_view key) {
    const auto has_it = [&](const std::vector<Action>& actions) {
        return std::ranges::any_of(actions, [&](const Action& action) { return sets(action, key); });
    };
    return has_it(remedy.change) || has_it(remedy.same_as);
}

bool lies_on(StorageKind kind, const Question& question, const Recommendation& advice) {
    const JobSetup setup(question.job.profile().job, question.folder, question.advisor.site());
    const auto lies_there = [&](const detect::Finding& finding, const detect::FileList& files) {
        return Facts(question.job, setup, finding, files).text("storage") == name_of(kind);
    };
    if (const detect::Finding* finding = question.diagnosis.find(advice.finding)) {
        return lies_there(*finding, finding->members);
    }
    return std::ranges::any_of(question.job.families(), [&](const detect::Family& family) {
        return lies_there(detect::Finding(), family.files);
    });
}

const ShownFile* supplied_file(std::string_view name, const Prompt& prompt) {
    name.remove_prefix(name.starts_with("./") ? 2 : 0);
    std::vector<const ShownFile*> matches;
    for (const ShownFile& shown : prompt.files) {
        const std::string& path = shown.file().path;
        if (path == name) {
            return &shown;
        }
        if (base_name(path) == name) {
            matches.push_back(&shown);
        }
    }
    return matches.size() == 1 ? matches[0] : nullptr;
}

bool has_control_characters(std::string text) {
    std::erase_if(text, [](char c) { return c == '\t' || c == '\n' || c == '\r'; });
    return printable(text) != text;
}

std::optional<std::string> add_edit(Recommendation& advice, const ProposedEdit& proposed, const Question& question,
                                    const Prompt& prompt) {
    const auto real = [&](const std::string& text) {
        return question.anonymiser == nullptr ? text : question.anonymiser->reveal(text);
    };
    const ShownFile* shown = supplied_file(real(proposed.file), prompt);
    const JobFile* file = shown == nullptr ? nullptr : question.folder.find(shown->file().path);
    if (file == nullptr) {
        return fmt::format("it edits \"{}\", which was not supplied", proposed.file.substr(0, 200));
    }
    if (has_control_characters(proposed.new_text)) {
        return "its edit holds control characters";
    }
    const auto change = shown->real_edit(real(proposed.old_text), real(proposed.new_text));
    if (const auto* cause = std::get_if<std::string>(&change)) {
        return *cause;
    }
    const std::vector bytes{std::get<jobfiles::TextEdit>(change)};
    if (const auto fault = fault_after(*file, bytes)) {
        return fmt::format("the file would no longer parse (line {}: {})", fault->line, fault->cause);
    }
    auto edit = make_edit(*file, proposed.key, real(proposed.old_text), real(proposed.new_text), bytes);
    if (!edit) {
        return "it changes nothing";
    }
    advice.edits.push_back(std::move(*edit));
    return std::nullopt;
}

/// Takes over the class and hazard of the remedies that set a key; false if none does.
bool apply_knowledge(Recommendation& advice, std::string_view key, const Question& question) {
    bool is_known = false;
    for (const Stack& stack : question.advisor.stacks()) {
        for (const Remedy& remedy : stack.remedies) {
            if (!sets(remedy, key)) {
                continue;
            }
            is_known = true;
            // A companion such as IOR's -t also goes with graver changes.
            const bool is_own = !remedy.change.empty() && sets(remedy.change[0], key) && remedy.only_with.empty();
            if (is_own || !key.starts_with('-')) {
                advice.change_class = std::max(advice.change_class, remedy.change_class);
                advice.hazard = remedy.hazard.empty() ? advice.hazard : remedy.hazard;
            }
        }
    }
    return is_known;
}

/// Whether some remedy sets a key to that value, or takes it for as good. Any number will do for an amount.
bool is_known_value(const Additions::Assignment& assignment, const Question& question) {
    const auto takes_it = [&](const Action& action) {
        const auto fits = [&](const std::string& demand) { return meets(assignment.value, demand); };
        const bool is_amount =
            contains(action.value + join(action.enough, ""), "{") || contains(join(action.enough, ""), ">");
        return sets(action, assignment.key) &&
               (action.value.empty() || action.kind == ActionKind::hint || fits(action.value) ||
                std::ranges::any_of(action.enough, fits) || (is_amount && parse_scaled(assignment.value)));
    };
    for (const Stack& stack : question.advisor.stacks()) {
        for (const Remedy& remedy : stack.remedies) {
            if (std::ranges::any_of(remedy.change, takes_it) || std::ranges::any_of(remedy.same_as, takes_it)) {
                return true;
            }
        }
    }
    return false;
}

void judge_keys(Recommendation& advice, const Additions& additions, const Question& question) {
    for (const Additions::Assignment& assignment : additions.assignments) {
        const std::string& key = assignment.key;
        if (is_among(key, known_options) && !additions.programs.empty()) {
            continue;
        }
        if (!apply_knowledge(advice, key, question)) {
            advice.doubts.push_back(assignment.is_new
                                        ? fmt::format("{} is not a setting that IOSage knows, and may not exist", key)
                                        : fmt::format("IOSage does not know what else a change of {} does", key));
        } else if (!is_known_value(assignment, question)) {
            advice.doubts.push_back(fmt::format("no remedy gives {} that value", key));
        }
    }
    for (const std::string& key : additions.removed_keys) {
        if (!apply_knowledge(advice, key, question)) {
            advice.doubts.push_back(fmt::format("it removes {}", key));
        }
    }
}

void judge_novelty(Recommendation& advice, const Additions& additions, const Question& question) {
    judge_keys(advice, additions, question);
    if (additions.changes_directives) {
        advice.doubts.emplace_back("it changes the scheduler's directives");
    }
    for (const std::string& program : additions.removed_programs) {
        if (program != "export") {
            advice.doubts.push_back(fmt::format("it removes the command {}", program));
        }
    }
    for (const std::string& program : additions.programs) {
        if (std::ranges::count(harmless_programs, program) == 0) {
            advice.doubts.push_back(fmt::format("it adds or changes the command {}", program));
        }
        apply_knowledge(advice, program, question);
    }
    for (const std::string& construct : additions.constructs) {
        advice.doubts.push_back(fmt::format("it adds \"{}\", which can run a program or write a file", construct));
    }
}

std::optional<std::string> judge_file(Recommendation& advice, const JobFile& file,
                                      std::span<const jobfiles::TextEdit> edits, const Additions& additions,
                                      const Question& question) {
    if (syntax::language_of(file.path)) {
        return check_source_edit(advice, file, edits);
    }
    judge_novelty(advice, additions, question);
    if (file.syntax == jobfiles::Syntax::plain) {
        advice.doubts.emplace_back("IOSage cannot check an edit of this kind of file");
    }
    return std::nullopt;
}

/// The right edit of a fio job depends on all its options, so only the one that IOSage works out will do.
bool is_same_edit(const Recommendation& advice, const Remedy& remedy, const Stack& stack, const Facts& facts) {
    Recommendation own;
    for (const Action& action : remedy.change) {
        const Step step = plan({action, stack, facts});
        own.edits.insert(own.edits.end(), step.edits.begin(), step.edits.end());
    }
    const auto ours = with_change(facts.setup().folder, own);
    const auto theirs = with_change(facts.setup().folder, advice);
    return ours && theirs &&
           std::ranges::equal(ours->files, theirs->files, {}, &jobfiles::JobFile::text, &jobfiles::JobFile::text);
}

bool allows(const Recommendation& advice, const Remedy& remedy, const Stack& stack, const Facts& facts) {
    return !shows_any(remedy.unless, stack, facts) && std::ranges::all_of(remedy.only_with, [&](const Action& action) {
        return plan({action, stack, facts}).is_in_force();
    }) && (remedy.change[0].kind != ActionKind::fio || is_same_edit(advice, remedy, stack, facts));
}

/// Holds a model's edit of a key to what the job's remedies ask before they make it: it gets their hazards, and a
/// doubt if all of them are ruled out.
void hold_to_conditions(Recommendation& advice, const std::string& key, const Question& question) {
    const auto sets_key = [&](const Action& action) { return sets(action, key); };
    const JobSetup setup(question.job.profile().job, question.folder, question.advisor.site());
    const detect::Finding* found = question.diagnosis.find(advice.finding);
    const detect::Finding none;
    const detect::Finding& finding = found == nullptr ? none : *found;
    const Facts facts(question.job, setup, finding, finding.members);
    bool is_ruled_out = false;
    for (const Stack& stack : question.advisor.stacks()) {
        for (const Remedy& remedy : stack.remedies) {
            if (std::ranges::none_of(remedy.change, sets_key) || !uses_stack(stack, question.job, setup)) {
                continue;
            }
            if (allows(advice, remedy, stack, facts)) {
                const std::string hazard = hazard_of(remedy, stack, facts);
                advice.hazard = hazard.empty() ? advice.hazard : hazard;
                return;
            }
            is_ruled_out = true;
        }
    }
    if (is_ruled_out) {
        advice.doubts.push_back(fmt::format("the job's other settings rule out this change of {}", key));
    }
}

std::optional<std::string> refusal(const std::string& text, const Recommendation& advice, const Question& question) {
    using enum StorageKind;
    constexpr auto commands = std::to_array<std::pair<std::string_view, StorageKind>>({{"lfs", lustre},
                                                                                       {"beegfs-ctl", beegfs},
                                                                                       {"beegfs entry", beegfs},
                                                                                       {"ceph.dir", cephfs},
                                                                                       {"ceph.file", cephfs},
                                                                                       {"mmchattr", gpfs},
                                                                                       {"daos fs", daos},
                                                                                       {"dfuse", daos}});
    for (const auto& [command, kind] : commands) {
        if (mentions(text, command) && !lies_on(kind, question, advice)) {
            return fmt::format("it uses {}, and the files are not on {}", command, title_of(kind));
        }
    }
    const Site& site = question.advisor.site();
    std::string spaced = text;
    std::ranges::replace_if(spaced, [](char c) { return contains("=:;,\"'()<>", {&c, 1}); }, ' ');
    for (const std::string_view word : split_words(spaced)) {
        if (site.bans(word)) {
            return fmt::format("the site bans {}", word);
        }
    }
    for (const Stack& stack : question.advisor.stacks()) {
        for (const Remedy& remedy : stack.remedies) {
            if (site.bans(remedy) && !remedy.change.empty() && mentions(text, remedy.change[0].key)) {
                return fmt::format("the site bans {}", remedy.id);
            }
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<std::string> check_edits(Recommendation& advice, const std::vector<ProposedEdit>& proposed,
                                       const Question& question, const Prompt& prompt) {
    std::string text = advice.summary;
    for (const ProposedEdit& edit : proposed) {
        if (auto cause = add_edit(advice, edit, question, prompt)) {
            return cause;
        }
    }
    std::map<std::string, std::vector<jobfiles::TextEdit>> by_file;
    for (const Edit& edit : advice.edits) {
        by_file[edit.file].push_back(edit.bytes[0]);
    }
    std::vector<std::string> keys;
    for (const auto& [path, bytes] : by_file) {
        const JobFile& file = *question.folder.find(path);
        if (any_overlap(bytes) || fault_after(file, bytes)) {
            return "its edits clash with each other";
        }
        const Additions additions = compare_files(file, {path, jobfiles::apply_edits(file.text, bytes), file.syntax});
        if (auto cause = judge_file(advice, file, bytes, additions, question)) {
            return cause;
        }
        // What the edits set, without the text that they merely quote.
        text += '\n' + join(additions.programs, " ");
        for (const Additions::Assignment& assignment : additions.assignments) {
            text += ' ' + assignment.key;
            keys.push_back(assignment.key);
        }
        keys.insert(keys.end(), additions.removed_keys.begin(), additions.removed_keys.end());
        for (const jobfiles::TextEdit& edit : bytes) {
            text += '\n' + edit.replacement;
        }
    }
    // Advice without edits can name a hazardous setting too.
    for (const Stack& stack : question.advisor.stacks()) {
        for (const Remedy& remedy : stack.remedies) {
            if (!remedy.hazard.empty() && !remedy.change.empty() && mentions(text, remedy.change[0].key)) {
                advice.hazard = remedy.hazard;
            }
        }
    }
    for (const std::string& key : keys) {
        hold_to_conditions(advice, key, question);
    }
    return refusal(text, advice, question);
}

} // namespace iosage::advise
