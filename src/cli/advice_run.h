#pragma once

#include "advise/job_files.h"
#include "base/output_file.h"
#include "cli/advice_options.h"

namespace iosage::cli {

/// Holds the job files and the model for one command, and writes its patch or prompt.
class AdviceRun {
public:
    AdviceRun(const AdviceOptions& options, const Settings& settings, const diagnose::Diagnoser& diagnoser,
              const OutputOptions& output);

    [[nodiscard]] diagnose::DiagnosisOptions diagnosis_options() const;
    [[nodiscard]] const std::vector<Error>& errors() const { return files_.errors; }
    [[nodiscard]] bool has_extras() const { return llm_advisor_ || !options_.patch.empty(); }
    /// The prompt or the patch takes the report's place in the output.
    [[nodiscard]] bool replaces_report() const;

    /// Call it once per report, after that was written.
    void finish(const diagnose::JobReport& report, OutputFile& out) const;

private:
    void write_patch(const diagnose::JobReport& report, OutputFile& out) const;
    void write_prompt(const advise::LlmAdvice& llm_advice, const std::string& source, OutputFile& out) const;

    const AdviceOptions& options_;
    const OutputOptions& output_;
    advise::Consent consent_;
    advise::LoadedJobFiles files_;
    std::optional<advise::LlmAdvisor> llm_advisor_;
    std::optional<advise::PublicWords> public_words_;
};

} // namespace iosage::cli
