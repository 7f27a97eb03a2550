#pragma once

#include "cli/common_options.h"

namespace iosage::cli {

struct LlmFlags {
    bool ask = false;
    llm::LlmOptions options;
    advise::PromptOptions prompt;
    /// The last option given that only makes sense with a model.
    std::string detail_option;

    /// With the server that the settings choose. Empty if no model is asked; throws if details were given even so.
    [[nodiscard]] std::optional<llm::LlmOptions> resolve(const Settings& settings) const;
};

struct AdviceOptions {
    std::vector<std::string> job_files;
    std::string patch;
    std::vector<std::string> allow;
    bool anonymise = false;
    LlmFlags llm;

    /// --job-files takes all the words after it, which may end with the log.
    void move_logs_to(std::vector<std::string>& inputs);
    /// Throws if the options contradict each other.
    void check(bool has_many_logs) const;
};

/// The words of --allow.
advise::Consent parse_consent(const std::vector<std::string>& lists);

void add_site_option(Command& command, Settings& settings);
void add_llm_options(Command& command, LlmFlags& flags, Settings& settings);
void add_advice_options(Command& command, AdviceOptions& advice, Settings& settings);

} // namespace iosage::cli
