#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "detect/budget/budget_report.h"
#include "diagnose/report/diagnosis_report.h"
#include "render/render.h"
#include "tune/report/report.h"

namespace iosage::tune {
namespace {

using Outcome = Attempt::Outcome;

/// Empty unless consent is all that a change lacks.
std::string consent_to_try(const Tuning& tuning) {
    std::set<std::string> words;
    std::size_t changes = 0;
    std::optional<detect::Speedup> best;
    for (const Attempt& attempt : tuning.attempts) {
        if (!attempt.missing_consent.empty()) {
            words.insert(attempt.missing_consent.begin(), attempt.missing_consent.end());
            best = attempt.forecast && (!best || attempt.forecast->expected > best->expected) ? attempt.forecast : best;
            ++changes;
        }
    }
    return changes == 0 ? ""
                        : fmt::format("with --allow {}, {} can be tried{}.", fmt::join(words, ","),
                                      format_count(changes, "change"),
                                      best ? "; the best forecast is " + detect::describe_speedup(*best) : "");
}

std::string verdict_of(const Tuning& tuning) {
    if (tuning.confirmation) {
        return tuning.patch.empty() ? "Nothing is changed: fresh pairs did not confirm the gain."
                                    : describe_verdict(*tuning.confirmation);
    }
    if (tuning.attempts.empty()) {
        return tuning.diagnosis.verdict == detect::Verdict::healthy
                   ? "Nothing to change: no bottleneck costs this job real time."
                   : "No change to try. " + detect::describe_verdict(tuning.diagnosis);
    }
    const auto is_invalid = [](const Attempt& attempt) {
        return attempt.validation && attempt.validation->verdict == Verdict::invalid;
    };
    const auto discarded = std::ranges::count(tuning.attempts, Outcome::discarded, &Attempt::outcome);
    if (discarded > 0 && discarded == std::ranges::count_if(tuning.attempts, is_invalid)) {
        return "Nothing is changed: each change that was tried failed a check.";
    }
    if (discarded == 0 && !consent_to_try(tuning).empty()) {
        return "Nothing is changed yet: " + consent_to_try(tuning);
    }
    return discarded > 0 ? "Nothing is changed: no change measurably helped."
                         : "Nothing is changed: no change could be tried.";
}

void write_attempt(render::Document& page, const Attempt& attempt, std::size_t number) {
    constexpr std::array<std::string_view, 3> outcomes{"Kept", "Discarded", "Not tried"};
    const advise::Recommendation& change = attempt.change;
    page.heading(
        fmt::format("{}. {}: {}", number, outcomes[static_cast<std::size_t>(attempt.outcome)], change.summary));
    diagnose::write_places(page, change);
    if (!change.hazard.empty()) {
        page.labelled_item("HAZARD:", change.hazard);
    }
    page.labelled_item("For:",
                       fmt::format("{}, {}{}; class {}{}", change.finding, format_seconds(change.seconds),
                                   attempt.forecast ? ", forecast " + detect::describe_speedup(*attempt.forecast) : "",
                                   advise::letter_of(change.change_class),
                                   change.source == advise::AdviceSource::model ? ", from the language model" : ""));
    if (!attempt.validation) {
        page.labelled_item("Why not:", attempt.reason);
        if (!attempt.missing_consent.empty() && !change.effect.empty()) {
            page.labelled_item("Effect:", change.effect);
        }
        return;
    }
    page.labelled_item("Trial:",
                       describe_verdict(*attempt.validation) + (attempt.reason.empty() ? "" : "; " + attempt.reason));
    if (const std::string& output = attempt.validation->measured.fault_output; !output.empty()) {
        page.code(output);
    }
    if (attempt.outcome == Outcome::kept && !change.effect.empty()) {
        page.labelled_item("Effect:", change.effect);
    }
}

void write_page(render::Document& page, const Tuning& tuning) {
    page.title(verdict_of(tuning));
    page.paragraph("As given: " + diagnose::headline(tuning.diagnosis.job));
    for (std::size_t index = 0; index < tuning.attempts.size(); ++index) {
        write_attempt(page, tuning.attempts[index], index + 1);
    }
    if (tuning.confirmation) {
        page.heading("Confirmation on fresh pairs");
        if (tuning.patch.empty()) {
            page.item(describe_verdict(*tuning.confirmation));
        }
        write_measurements(page, *tuning.confirmation);
    }
    page.gap();
    page.notes(tuning.warnings);
    if (const std::string more = consent_to_try(tuning); !more.empty() && !verdict_of(tuning).ends_with(more)) {
        page.paragraph("To go further: " + more);
    }
    page.paragraph(fmt::format("{} in {}{}.", format_count(tuning.runs, "run"), format_seconds(tuning.seconds),
                               tuning.is_out_of_budget ? "; a larger --max-runs or --max-time would go further" : ""));
    if (!tuning.backups.empty()) {
        page.paragraph(fmt::format("The patch is applied. Backups: {}", join(tuning.backups, ", ")));
    } else if (!tuning.patch_file.empty()) {
        const std::string& root = tuning.tuned.root;
        page.paragraph("The job files are as they were. To apply the patch:");
        page.code(fmt::format("patch -p1{}{} < {}", contains(tuning.patch, "\r\n") ? " --binary" : "",
                              root == "." ? "" : " -d " + jobfiles::shell_quote(root),
                              jobfiles::shell_quote(tuning.patch_file)));
    }
}

void write_validation(JsonWriter& json, const std::optional<Validation>& validation) {
    if (validation) {
        write_validation_fields(json.begin_object(), *validation);
        json.end_object();
    } else {
        json.null();
    }
}

void write_json(JsonWriter& json, const Tuning& tuning) {
    constexpr std::array<std::string_view, 3> outcomes{"kept", "discarded", "not_tried"};
    static const Validation unchanged;
    const Validation& outcome = tuning.confirmation && !tuning.patch.empty() ? *tuning.confirmation : unchanged;
    json.begin_object().field("schema_version", render::schema_version).field("command", tuning.command);
    write_verdict_fields(json, outcome);
    json.field("patch", tuning.patch).field("patch_file", render::or_null(tuning.patch_file));
    json.field("job_folder", tuning.tuned.root)
        .field("applied", !tuning.backups.empty())
        .field("backups", tuning.backups);
    diagnose::write_job_json(json.key("job"), tuning.diagnosis.job);
    json.key("attempts").begin_array();
    for (const Attempt& attempt : tuning.attempts) {
        json.begin_object().field("outcome", outcomes[static_cast<std::size_t>(attempt.outcome)]);
        json.field("reason", render::or_null(attempt.reason)).field("max_speedup", attempt.ceiling);
        json.field("needs_consent", attempt.missing_consent);
        detect::write_speedup_json(json, attempt.forecast);
        diagnose::write_recommendation_json(json.key("recommendation"), attempt.change);
        write_validation(json.key("validation"), attempt.validation);
        json.end_object();
    }
    write_validation(json.end_array().key("confirmation"), tuning.confirmation);
    json.field("runs", tuning.runs).field("seconds", tuning.seconds).field("out_of_budget", tuning.is_out_of_budget);
    json.field("warnings", tuning.warnings).end_object();
}

} // namespace

std::string render_tuning(const Tuning& tuning, render::Format format, render::TextStyle style) {
    return render::render(tuning, format, style, write_page, write_json);
}

} // namespace iosage::tune
