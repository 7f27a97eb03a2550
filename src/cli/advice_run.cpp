#include "cli/advice_run.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/files.h"
#include "base/input_guard.h"
#include "base/units.h"
#include "cli/terminal.h"
#include "diagnose/report/diagnosis_report.h"
#include "render/format.h"

namespace iosage::cli {

AdviceRun::AdviceRun(const AdviceOptions& options, const Settings& settings, const diagnose::Diagnoser& diagnoser,
                     const OutputOptions& output)
    : options_(options), output_(output), consent_(parse_consent(options.allow)),
      files_(advise::load_job_files(options.job_files)) {
    std::vector<std::string> inputs = options.job_files;
    for (const jobfiles::JobFile& file : files_.folder.files) {
        if (!render::is_json_report(file.text)) {
            inputs.push_back(std::filesystem::path(files_.folder.root) / file.path);
        }
    }
    protect_inputs(options.patch, inputs, settings);
    protect_inputs(output.path, inputs, settings);
    if (!options.patch.empty() && is_same_place(options.patch, output.path)) {
        throw usage_error("the patch and the report would go to the same file", "give each its own");
    }
    check_writable(options.patch);
    if (const std::optional<llm::LlmOptions> chosen = options.llm.resolve(settings)) {
        llm_advisor_ = {diagnoser.llm_client(*chosen), options.llm.prompt};
    }
    if (options.anonymise) {
        public_words_ = advise::load_public_words(settings);
    }
}

diagnose::DiagnosisOptions AdviceRun::diagnosis_options() const {
    return {&files_.folder, llm_advisor_ ? &*llm_advisor_ : nullptr, public_words_ ? &*public_words_ : nullptr, nullptr,
            output_.format() == render::Format::html};
}

bool AdviceRun::replaces_report() const {
    return options_.llm.options.only_show || (options_.patch == "-" && output_.path.empty());
}

void AdviceRun::write_patch(const diagnose::JobReport& report, OutputFile& out) const {
    if (!files_.errors.empty()) {
        print_note("no patch was written, as a job file could not be read");
        return;
    }
    const advise::Patch patch = advise::make_patch(report.advice.recommendations, files_.folder, consent_);
    out.flush();
    // It quotes the lines around each change as they are.
    write_file(options_.patch, patch.text, private_mode);
    for (const advise::LeftOut& entry : patch.left_out) {
        print_note(fmt::format("not in the patch, as {}: {}", entry.reason, entry.summary));
    }
    const std::string& root = files_.folder.root;
    if (patch.changes == 0) {
        print_note("the patch is empty");
    } else if (options_.patch != "-") {
        print_note(fmt::format("wrote {}; to apply: patch -p1{} < {}", format_count(patch.changes, "change"),
                               root == "." ? "" : " -d " + jobfiles::shell_quote(root),
                               jobfiles::shell_quote(options_.patch)));
    }
}

void AdviceRun::write_prompt(const advise::LlmAdvice& llm_advice, const std::string& source, OutputFile& out) const {
    if (llm_advice.outcome == advise::LlmAdvice::Outcome::not_asked) {
        print_note(
            fmt::format("{}: nothing would be sent, as nothing is worth changing; --llm-force asks anyway", source));
    } else if (llm_advice.outcome == advise::LlmAdvice::Outcome::only_shown) {
        out.write(diagnose::render_prompt(llm_advice, output_.format()));
        out.flush();
        for (const std::string& note : llm_advice.notes) {
            print_note("note: " + note);
        }
        const std::size_t bytes = llm_advice.request.system.size() + llm_advice.request.user.size();
        print_note(fmt::format("nothing was sent; --llm would send about {} tokens{} (budget: {})",
                               format_count(static_cast<double>(bytes) / llm::bytes_per_token),
                               llm_advice.url.empty() ? "" : " to " + llm_advice.url,
                               format_count(options_.llm.options.budget)));
    }
}

void AdviceRun::finish(const diagnose::JobReport& report, OutputFile& out) const {
    if (const auto& llm_advice = report.llm_advice) {
        if (llm_advice->outcome == advise::LlmAdvice::Outcome::failed) {
            out.flush();
            print_warning(report.diagnosis.job.source, "no advice from the language model: " + llm_advice->cause);
            print_note("help: " + llm_advice->help);
        } else if (options_.llm.options.only_show) {
            write_prompt(*llm_advice, report.diagnosis.job.source, out);
        }
    }
    if (!options_.patch.empty()) {
        write_patch(report, out);
    }
}

} // namespace iosage::cli
