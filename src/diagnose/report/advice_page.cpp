#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"
#include "base/units.h"
#include "diagnose/report/diagnosis_report.h"

namespace iosage::diagnose {
namespace {

void write_if_any(render::Document& page, std::string_view name, const std::string& text) {
    if (!text.empty()) {
        page.detail(fmt::format("{}: {}", name, text));
    }
}

void write_edits(render::Document& page, const std::vector<advise::Edit>& edits) {
    for (const advise::Edit& edit : edits) {
        const auto shows_the_same = [&](const advise::Edit& other) {
            return other.file == edit.file && other.lines == edit.lines;
        };
        if (std::any_of(edits.data(), &edit, shows_the_same)) {
            continue;
        }
        for (const jobfiles::LineChange& change : edit.lines) {
            page.difference(fmt::format("{}:{}", edit.file, change.line), change.old_lines, change.new_lines);
        }
    }
}

std::string describe_class(const advise::Recommendation& entry) {
    constexpr std::array<std::string_view, 3> meanings{"", "Changes the files' format or layout (class B).",
                                                       "Gives up data or durability (class C)."};
    const std::string_view meaning = meanings[static_cast<std::size_t>(entry.change_class)];
    const bool has_effect = entry.source == advise::AdviceSource::knowledge && !entry.effect.empty();
    return fmt::format("{}{}{}", meaning, !meaning.empty() && has_effect ? " " : "", has_effect ? entry.effect : "");
}

void write_change(render::Document& page, const advise::Recommendation& entry) {
    const bool from_llm = entry.source == advise::AdviceSource::model;
    page.labelled_item(from_llm ? "The language model suggests:" : "Change:", entry.summary);
    write_places(page, entry);
    write_if_any(page, "Its reason", from_llm ? entry.effect : "");
    write_if_any(page, "HAZARD", entry.hazard);
    if (const std::string text = describe_class(entry); !text.empty()) {
        page.detail(text);
    }
    write_if_any(page, "Needs", entry.needs);
    write_if_any(page, "Not if", entry.not_when);
    for (const std::string& caution : entry.cautions) {
        page.detail(caution);
    }
    write_if_any(page, "To confirm", entry.confirm);
    for (const std::string& doubt : entry.doubts) {
        page.detail(fmt::format("DOUBTFUL: {}.", doubt));
    }
}

/// On one line, as it is only the second thing to try. The JSON has the rest.
void write_briefly(render::Document& page, const advise::Recommendation& entry) {
    std::vector<std::string> notes;
    for (const advise::Edit& edit : entry.edits) {
        if (edit.key.empty()) {
            notes.push_back(edit.file);
            continue;
        }
        const bool is_named = contains(edit.new_value, edit.key) || edit.new_value.empty();
        notes.push_back(fmt::format("{}:{} {}{}", edit.file, edit.lines[0].line, is_named ? "" : edit.key + " = ",
                                    edit.new_value.empty() ? "without " + edit.key : edit.new_value));
    }
    for (const advise::LooseSetting& setting : entry.settings) {
        notes.push_back(contains(setting.text, "\n") ? "with " + setting.key : setting.text);
    }
    if (entry.change_class != advise::ChangeClass::same_data) {
        notes.push_back(fmt::format("class {}", advise::letter_of(entry.change_class)));
    }
    page.labelled_item(entry.is_alternative ? "Or:" : "Then:",
                       entry.summary + (notes.empty() ? "" : fmt::format(" ({})", join(notes, "; "))));
    write_if_any(page, "HAZARD", entry.hazard);
    for (const std::string& caution : entry.cautions) {
        if (caution.starts_with("Not verified")) {
            page.detail(caution);
        }
    }
}

/// The change for another cause that also answers this one, which has none of its own.
const advise::Recommendation* change_elsewhere(const JobReport& report, const detect::Finding& finding) {
    const advise::Recommendation* related = nullptr;
    const std::size_t number = number_of(report.diagnosis, finding.id);
    for (const advise::Recommendation& entry : report.advice.recommendations) {
        if (entry.is_alternative || entry.source == advise::AdviceSource::model) {
            continue;
        }
        if (number_of(report.diagnosis, entry.finding) == number) {
            return nullptr;
        }
        const bool is_related = std::ranges::count(entry.also_for, finding.id) > 0 ||
                                std::ranges::count(finding.related, entry.finding) > 0;
        if (related == nullptr && is_related) {
            related = &entry;
        }
    }
    return related;
}

std::string describe_call(const advise::LlmAdvice& llm_advice) {
    const llm::TokenUse& tokens = llm_advice.tokens;
    std::vector<std::string> parts;
    if (tokens.input && tokens.output) {
        parts.push_back(fmt::format("{} tokens in, {} out", format_count(*tokens.input), format_count(*tokens.output)));
    }
    if (tokens.cost_dollars) {
        parts.push_back(fmt::format("${:.4f}", *tokens.cost_dollars));
    }
    if (llm_advice.from_cache) {
        parts.emplace_back("from the cache");
    }
    return fmt::format("{}{}{}", llm_advice.model.empty() ? "" : " ", llm_advice.model,
                       parts.empty() ? "" : fmt::format(" ({})", join(parts, ", ")));
}

} // namespace

void write_places(render::Document& page, const advise::Recommendation& entry) {
    write_edits(page, entry.edits);
    if (entry.suggestion) {
        write_edits(page, entry.suggestion->edits);
        page.detail(fmt::format("This is only a suggestion, as {}.", entry.suggestion->reason));
    }
    std::vector<std::string> lines;
    lines.reserve(entry.settings.size());
    for (const advise::LooseSetting& setting : entry.settings) {
        lines.push_back(setting.text);
    }
    if (!lines.empty()) {
        page.code(join(lines, "\n"));
        page.detail(fmt::format("Where: {}.", entry.where));
    }
}

void write_advice_for(render::Document& page, const JobReport& report, const detect::Finding& finding) {
    const std::size_t number = number_of(report.diagnosis, finding.id);
    std::set<std::string_view> told;
    for (const advise::AlreadySet& entry : report.advice.already_set) {
        if (number_of(report.diagnosis, entry.finding) == number && told.insert(entry.setting).second) {
            page.labelled_item(
                "Already set:",
                fmt::format("{}:{} has {}. Either the log is older than that, or the setting had no effect.",
                            entry.file, entry.line, entry.setting));
            write_if_any(page, "To confirm", entry.confirm);
        }
    }
    if (const advise::Recommendation* other = change_elsewhere(report, finding)) {
        page.labelled_item("Change:",
                           fmt::format("Start with that of finding {}.", number_of(report.diagnosis, other->finding)));
    }
    bool has_change = false;
    for (const advise::Recommendation& entry : report.advice.recommendations) {
        if (number_of(report.diagnosis, entry.finding) == number) {
            // What goes into a patch is shown in full.
            const bool is_in_full =
                !entry.is_alternative && (!std::exchange(has_change, true) || !entry.edits.empty() ||
                                          entry.source == advise::AdviceSource::model);
            (is_in_full ? write_change : write_briefly)(page, entry);
        }
    }
}

void write_llm_advice(render::Document& page, const JobReport& report) {
    if (!report.llm_advice) {
        return;
    }
    const advise::LlmAdvice& llm_advice = *report.llm_advice;
    page.gap();
    if (llm_advice.outcome == advise::LlmAdvice::Outcome::not_asked) {
        page.paragraph("The language model was not asked, as nothing is worth changing. --llm-force asks it anyway.");
        return;
    }
    if (llm_advice.outcome == advise::LlmAdvice::Outcome::failed) {
        page.paragraph(fmt::format("The language model gave no advice: {}. The advice above does not depend on it.",
                                   llm_advice.cause));
        return;
    }
    const std::vector<advise::Recommendation>& all = report.advice.recommendations;
    const bool has_advice = std::ranges::count(all, advise::AdviceSource::model, &advise::Recommendation::source) > 0;
    const std::string_view silence =
        llm_advice.dropped.empty() ? "suggests no change" : "gave no advice that passed the checks";
    page.paragraph(
        fmt::format("The language model{} {}.", describe_call(llm_advice),
                    has_advice ? "was checked against the log and the files, but can still be wrong" : silence));
    for (const advise::Recommendation& entry : all) {
        if (entry.source == advise::AdviceSource::model && number_of(report.diagnosis, entry.finding) == 0) {
            write_change(page, entry);
        }
    }
    for (const advise::LeftOut& entry : llm_advice.dropped) {
        page.item(fmt::format("Dropped, as {}: \"{}\"", entry.reason, entry.summary));
    }
    for (const std::string& note : llm_advice.notes) {
        page.item(fmt::format("Note: {}.", note));
    }
}

} // namespace iosage::diagnose
