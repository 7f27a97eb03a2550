#include <fmt/format.h>

#include <algorithm>

#include "advise/facts.h"
#include "advise/llm/prompt.h"
#include "advise/llm/shown_file.h"
#include "advise/source/sources.h"
#include "base/secrets.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

namespace iosage::advise {
namespace {

using detect::Amount;

constexpr std::size_t most_families = 10;
constexpr std::size_t longest_name = 400;

/// A name from the log, on one line, so that it cannot pass for a part of the prompt.
std::string shown(const Question& question, std::string_view name) {
    const std::string clean = remove_secrets(name).text.substr(0, longest_name);
    return printable(question.anonymiser == nullptr ? clean : question.anonymiser->hide_name(clean));
}

std::string prose(const Question& question, std::string_view text) {
    return question.anonymiser == nullptr ? std::string(text) : question.anonymiser->hide_in_prose(text);
}

std::string describe_use(const detect::Behaviour& behaviour, const detect::JobSummary& job) {
    const detect::Amounts& amounts = behaviour.amounts;
    const auto share = [&](Amount part, Amount whole) { return format_share(share_of(amounts[part], amounts[whole])); };
    return fmt::format("{}, read {}, wrote {}, {} of {} on average, {} of them small, {} of the bytes out of order, "
                       "{}, {} opens and stats, used by {}, the busiest moving {} of the bytes, {} on the slowest rank",
                       format_count(amounts[Amount::files], "file"),
                       format_bytes(amounts[Amount::bytes] - amounts[Amount::bytes_written]),
                       format_bytes(amounts[Amount::bytes_written]), format_count(amounts[Amount::requests], "request"),
                       format_bytes(share_of(amounts[Amount::bytes], amounts[Amount::requests])),
                       share(Amount::small_requests, Amount::requests), share(Amount::jump_bytes, Amount::bytes),
                       format_count(amounts[Amount::syncs], "sync"), format_count(amounts[Amount::metadata_calls]),
                       format_count(behaviour.active_ranks, "rank"), format_share(behaviour.busiest_rank_share),
                       job.has_durations ? format_seconds(behaviour.slowest_seconds) : "an unknown time");
}

std::string describe_job(const Question& question, const JobSetup& setup, const IoWords& words) {
    const detect::JobSummary& job = question.diagnosis.job;
    std::string text = fmt::format("# Job\ncommand: {}\nprocesses: {}\n",
                                   shown(question, shown_command(job.command, words)), job.processes);
    text += setup.nodes_are_guessed ? "" : fmt::format("nodes: {}\n", setup.nodes);
    text += fmt::format("MPI: {}\n", setup.mpi);
    if (job.runtime_seconds && job.io_seconds) {
        text += fmt::format("run time: {}\nI/O time on the slowest rank: {}, {} of the run\n",
                            format_seconds(*job.runtime_seconds), format_seconds(*job.io_seconds),
                            format_share(share_of(*job.io_seconds, *job.runtime_seconds)));
    }
    detect::FileList all;
    for (const detect::Family& family : question.job.families()) {
        all.insert(all.end(), family.files.begin(), family.files.end());
    }
    std::ranges::sort(all);
    text += fmt::format("all files: {}\n", describe_use(question.job.measure(all), job));
    if (!setup.site.banned.empty()) {
        text += fmt::format("banned at this site: {}\n", join(setup.site.banned, ", "));
    }
    return text + '\n';
}

std::string describe_files(const Question& question, const JobSetup& setup) {
    std::vector<const detect::Family*> families;
    for (const detect::Family& family : question.job.families()) {
        families.push_back(&family);
    }
    const Amount cost = question.diagnosis.job.has_durations ? Amount::top_layer_seconds : Amount::requests;
    std::ranges::stable_sort(families, std::greater(),
                             [&](const detect::Family* family) { return family->amounts[cost]; });
    families.resize(std::min(families.size(), most_families));
    std::string text = "# Files, the costliest first\n";
    const detect::Finding none;
    for (const detect::Family* family : families) {
        const Facts facts(question.job, setup, none, family->files);
        text += fmt::format("- {}: {}", shown(question, detect::display_name(question.job.activity(), family->files)),
                            describe_use(facts.behaviour(), question.diagnosis.job));
        if (facts.number("mpiio_share") > 0) {
            text += fmt::format(", through MPI-IO, {} collective",
                                format_share(facts.number("collective_share").value_or(0)));
        }
        const auto stripes = facts.number("stripe_count");
        text += fmt::format(", file system {}{}\n", printable(facts.text("file_system")),
                            stripes ? ", " + format_count(*stripes, "stripe") : "");
    }
    return text + '\n';
}

std::string describe_budget(const Question& question) {
    constexpr std::size_t most_lines = 5;
    std::string text;
    const std::vector<detect::BudgetLine>& lines = question.diagnosis.budget.lines;
    for (const detect::BudgetLine& line : std::span(lines).first(std::min(lines.size(), most_lines))) {
        text += fmt::format("- {}: {}\n", line.cause, format_seconds(line.seconds));
    }
    return text.empty() ? "" : "# Where the I/O time goes\n" + text + '\n';
}

/// As it stands in the job file that is sent, and so only if that is.
std::string line_of(const detect::CallSite& site, const Question& question, const IoWords& words) {
    const jobfiles::JobFile* file = file_of_site(question.folder, site);
    if (file == nullptr) {
        return "";
    }
    const ShownFile whole(*file, words);
    const std::vector<std::string_view> lines = split(whole.file().text, '\n');
    const std::string line(site.line <= std::ssize(lines) ? trim(lines[static_cast<std::size_t>(site.line - 1)]) : "");
    return ": " + printable(question.anonymiser == nullptr ? line : question.anonymiser->hide_in_file(line));
}

std::string describe_failures(const Question& question) {
    std::string text;
    for (const FailedAdvice& failure : question.options.failures) {
        text += fmt::format("- \"{}\" failed: {}.", shown(question, failure.summary), shown(question, failure.reason));
        for (const std::string_view word : words_in(failure.output)) {
            const bool is_error =
                (word.ends_with("Error") || word.ends_with("Exception")) && std::ranges::all_of(word, is_letter);
            text += is_error && !contains(text, word) ? fmt::format(" It raised {}.", word) : "";
        }
        text += '\n';
    }
    return text.empty() ? "" : "# Your earlier advice; correct it, or propose something else\n" + text + '\n';
}

std::string describe_findings(const Question& question, const IoWords& words) {
    std::string text = "# Detected\n";
    if (question.options.gate == Gate::all_asserted) {
        return text + "- " + join(detect::pattern_names(question.cards), "\n- ") + "\n\n";
    }
    const std::size_t heading = text.size();
    for (const detect::Finding& finding : question.diagnosis.findings) {
        if (!finding.worth_changing) {
            continue;
        }
        const bool is_timed = question.diagnosis.job.has_durations;
        text += fmt::format("- {}: {}. Costs {}", finding.id, finding.title,
                            is_timed ? format_seconds(finding.seconds) : "an unknown time");
        if (const auto run = question.diagnosis.job.runtime_seconds; run && is_timed) {
            text += fmt::format(", {} of the run", format_share(share_of(finding.seconds, *run)));
        }
        text += finding.unseen_cost.empty() ? ".\n" : fmt::format(", plus {}.\n", finding.unseen_cost);
        if (question.options.with_file_evidence) {
            for (const detect::NamedFiles& files : finding.files) {
                text += fmt::format("  in {}\n", shown(question, files.pattern));
            }
            for (const detect::Evidence& evidence : finding.evidence) {
                text += fmt::format("  {}\n", evidence.text);
            }
            for (const detect::CallSite& site : finding.call_sites) {
                text += fmt::format("  called from {}{}\n", shown(question, site.describe()),
                                    line_of(site, question, words));
            }
        }
    }
    return text + (text.size() == heading ? "Nothing worth changing.\n\n" : "\n");
}

/// A new value may repeat parts of the old line. Its other words are the remedy's.
std::string shown_value(const Edit& edit, const IoWords& words) {
    std::string old_lines;
    for (const jobfiles::LineChange& change : edit.lines) {
        old_lines += join(change.old_lines, "\n");
    }
    IoWords with_own = words;
    for (const std::string_view word : words_in(edit.new_value)) {
        with_own.add(contains(old_lines, word) ? "" : word);
    }
    return shown_command(edit.new_value, with_own);
}

std::string describe_remedies(const Question& question, const IoWords& words) {
    std::string text;
    for (const Recommendation& entry : question.advice.recommendations) {
        if (entry.remedy.empty()) {
            continue;
        }
        text += fmt::format("- For {}, class {}: {}", entry.finding, letter_of(entry.change_class), entry.summary);
        for (const Edit& edit : entry.is_rewrite ? std::vector<Edit>() : entry.edits) {
            text += fmt::format(" Set {}: {}.", edit.key,
                                edit.new_value.empty() ? "(remove it)" : shown_value(edit, words));
        }
        for (const LooseSetting& setting : entry.settings) {
            text += fmt::format(" Set {}.", printable(setting.text));
        }
        text += (entry.hazard.empty() ? "" : " Hazard: " + entry.hazard) +
                (entry.needs.empty() ? "" : " Needs: " + entry.needs) + '\n';
    }
    for (const AlreadySet& entry : question.advice.already_set) {
        text += fmt::format("- For {}, the job files have {} already.\n", entry.finding,
                            printable(shown_command(entry.setting, words)));
    }
    if (text.empty()) {
        return "";
    }
    text = remove_secrets(text).text;
    return "# Known remedies, the best first\n" + prose(question, text) + '\n';
}

std::string describe_cards(const Question& question) {
    std::string text;
    for (const detect::Card& card : question.cards) {
        const auto& findings = question.diagnosis.findings;
        const bool is_detected = std::ranges::any_of(findings, [&](const detect::Finding& finding) {
            return finding.worth_changing && finding.pattern == card.name;
        });
        if (is_detected || question.options.gate == Gate::all_asserted) {
            text += fmt::format("## {}\n{}\nUsual change: {}\nNot when: {}.\n", card.name, card.meaning, card.change,
                                join(card.not_when, "; "));
        }
    }
    return text.empty() ? "" : "# What the patterns mean\n" + text + '\n';
}

} // namespace

std::string briefing(const Question& question, const JobSetup& setup, const IoWords& words) {
    // The order in which the parts are made decides which pseudonym each name gets.
    const std::string job = describe_job(question, setup, words);
    const std::string files = question.options.with_file_evidence ? describe_files(question, setup) : "";
    if (question.options.gate == Gate::none) {
        return fmt::format(
            "{}# Detected\nNo detector was run. Decide yourself which of these apply, if any: {}.\n\n{}{}", job,
            join(detect::pattern_names(question.cards), ", "), files, describe_failures(question));
    }
    const std::string findings = describe_budget(question) + describe_findings(question, words);
    // The remedies are chosen by the detections and by file names, and would give both away.
    const bool with_remedies = question.options.gate == Gate::detected && question.options.with_file_evidence;
    return job + findings + files + (with_remedies ? describe_remedies(question, words) : "") +
           describe_cards(question) + describe_failures(question);
}

} // namespace iosage::advise
