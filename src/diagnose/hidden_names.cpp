#include "diagnose/diagnoser.h"

namespace iosage::diagnose {
namespace {

class NameHider {
public:
    NameHider(const advise::JobFolder& folder, advise::Anonymiser& anonymiser)
        : folder_(folder), anonymiser_(anonymiser) {}

    void name(std::string& text) { text = anonymiser_.hide_name(text); }
    void code(std::string& text) { text = anonymiser_.hide_in_file(text); }

    /// Our own sentences name job files without a slash.
    void prose(std::string& text) {
        for (const jobfiles::JobFile& file : folder_.files) {
            const std::string hidden = anonymiser_.hide_name(file.path);
            for (std::size_t at = text.find(file.path); at != std::string::npos;
                 at = text.find(file.path, at + hidden.size())) {
                text.replace(at, file.path.size(), hidden);
            }
        }
        text = anonymiser_.hide_in_prose(text);
    }

    void edit(advise::Edit& edit) {
        name(edit.file);
        code(edit.old_value);
        code(edit.new_value);
        edit.bytes.clear();
        for (jobfiles::LineChange& change : edit.lines) {
            for (auto* side : {&change.old_lines, &change.new_lines}) {
                for (std::string& line : *side) {
                    code(line);
                }
            }
        }
    }

    void recommendation(advise::Recommendation& entry) {
        for (std::string* text : {&entry.summary, &entry.where, &entry.effect, &entry.needs, &entry.not_when,
                                  &entry.confirm, &entry.hazard}) {
            prose(*text);
        }
        for (std::string& text : entry.cautions) {
            prose(text);
        }
        for (std::string& text : entry.doubts) {
            code(text);
        }
        for (advise::Edit& one : entry.edits) {
            edit(one);
        }
        entry.variations.clear();
        if (entry.suggestion) {
            code(entry.suggestion->reason);
            std::ranges::for_each(entry.suggestion->edits, [this](advise::Edit& one) { edit(one); });
        }
        for (advise::LooseSetting& setting : entry.settings) {
            code(setting.value);
            code(setting.text);
        }
    }

private:
    const advise::JobFolder& folder_;
    advise::Anonymiser& anonymiser_;
};

} // namespace

void hide_names(JobReport& report, const advise::JobFolder& folder, advise::Anonymiser& anonymiser) {
    NameHider hide(folder, anonymiser);
    hide.name(report.job_folder);
    hide.name(report.pictures.offsets_file);
    advise::hide_names(report.diagnosis, anonymiser);
    for (std::string& warning : report.diagnosis.warnings) {
        // A warning may name a file that is not among the job's, such as a link.
        const std::size_t link = warning.find(" is a link to");
        if (link != std::string::npos) {
            warning.replace(0, link, anonymiser.hide_name(warning.substr(0, link)));
        }
        hide.prose(warning);
    }
    for (advise::Recommendation& entry : report.advice.recommendations) {
        hide.recommendation(entry);
    }
    for (advise::AlreadySet& entry : report.advice.already_set) {
        hide.name(entry.file);
        hide.code(entry.setting);
        hide.prose(entry.confirm);
    }
}

} // namespace iosage::diagnose
