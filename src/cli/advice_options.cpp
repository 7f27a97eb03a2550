#include "cli/advice_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace iosage::cli {

std::optional<llm::LlmOptions> LlmFlags::resolve(const Settings& settings) const {
    if (ask || options.only_show) {
        llm::LlmOptions resolved = options;
        resolved.provider = settings.llm_provider.value_or("");
        resolved.url = settings.llm_url.value_or("");
        resolved.model = settings.llm_model.value_or("");
        return resolved;
    }
    if (!detail_option.empty() || options.without_cache || prompt.forced || prompt.with_source) {
        throw usage_error(fmt::format("{} concerns a language model, and none is asked",
                                      detail_option.empty() ? "an --llm- option" : detail_option),
                          "add --llm, which sends the diagnosis and the job files to that model");
    }
    return std::nullopt;
}

void AdviceOptions::move_logs_to(std::vector<std::string>& inputs) {
    std::ranges::copy_if(job_files, std::back_inserter(inputs), formats::has_log_name);
    std::erase_if(job_files, formats::has_log_name);
}

void AdviceOptions::check(bool has_many_logs) const {
    if (patch.empty()) {
        if (!allow.empty()) {
            throw usage_error("--allow says what may enter a patch, and none is written", "add --patch FILE");
        }
        return;
    }
    if (job_files.empty()) {
        throw usage_error("a patch needs the files to change",
                          "add --job-files with the job's folder, or its script and inputs");
    }
    if (has_many_logs) {
        throw usage_error("a patch is for one job, and several logs were given",
                          "name one, or join a job's processes with --merge");
    }
    if (anonymise || llm.options.only_show) {
        throw usage_error(fmt::format("--patch does not go with {}",
                                      anonymise ? "--anonymize: a patch must quote the real names" : "--show-prompt"),
                          "write the patch in a run of its own");
    }
}

advise::Consent parse_consent(const std::vector<std::string>& lists) {
    advise::Consent consent;
    for (const std::string& given : split_lists(lists)) {
        const std::string word = lower_case(given);
        if (!is_among(word, "a b c hazard model all")) {
            throw usage_error(fmt::format("--allow cannot be \"{}\"", given), "use B, C, hazard, model or all");
        }
        consent.other_layout = consent.other_layout || word == "b" || word == "all";
        consent.less_data = consent.less_data || word == "c" || word == "all";
        consent.hazard = consent.hazard || word == "hazard" || word == "all";
        consent.model = consent.model || word == "model" || word == "all";
    }
    return consent;
}

void add_site_option(Command& command, Settings& settings) {
    command.option("--site", "FILE", settings.site, "The site's facts and remedies (default: /etc/iosage/site.toml)");
}

void add_llm_options(Command& command, LlmFlags& flags, Settings& settings) {
    const auto detail = [&](const std::string& name, const std::string& value_name, const std::string& help,
                            const Command::Setter& set) {
        command.option(
            name, value_name,
            [&flags, name, set](const std::string& text) {
                flags.detail_option = name;
                set(text);
            },
            help);
    };
    llm::LlmOptions& options = flags.options;
    command.flag("--llm", flags.ask, "Also ask a language model; this sends it the findings, and any job files");
    detail("--llm-provider", "NAME",
           "anthropic, openai, openrouter, vllm, ollama or llamacpp (default: by the key that is set)",
           [&settings](const std::string& text) { settings.llm_provider = text; });
    detail("--llm-url", "URL", "The address of another server",
           [&settings](const std::string& text) { settings.llm_url = text; });
    detail("--llm-model", "NAME", "Instead of the provider's default",
           [&settings](const std::string& text) { settings.llm_model = text; });
    detail("--llm-timeout", "SECONDS", "For each attempt (default: 120)", [&options](const std::string& text) {
        options.timeout_seconds = number_option("--llm-timeout", text, 0.01, 86400);
    });
    detail("--llm-budget", "TOKENS", "The most that the prompt may take (default: 16000)",
           [&options](const std::string& text) {
               options.budget = static_cast<std::size_t>(integer_option("--llm-budget", text, 1, 10'000'000));
           });
    detail("--llm-max-tokens", "TOKENS", "The most that the reply may take (default: 4096)",
           [&options](const std::string& text) {
               options.max_tokens = integer_option("--llm-max-tokens", text, 1, 1'000'000);
           });
    detail("--llm-temperature", "T", "Sent only if given", [&options](const std::string& text) {
        options.temperature = number_option("--llm-temperature", text, 0, 2);
    });
    command.flag("--llm-no-cache", options.without_cache, "Neither use nor keep earlier replies");
}

void add_advice_options(Command& command, AdviceOptions& advice, Settings& settings) {
    command.list("--job-files", "PATH", advice.job_files, "The job's script, inputs and sources, or its folder");
    command.option("--patch", "FILE", output_to(advice.patch), "Write the changes as a diff for patch -p1");
    command.repeated("--allow", "WHAT,...", advice.allow, "Let these into the patch too: B, C, hazard, model, or all");
    add_site_option(command, settings);
    add_anonymise_option(command, advice.anonymise);
    add_llm_options(command, advice.llm, settings);
    command.flag("--llm-force", advice.llm.prompt.forced, "Ask even if nothing is worth changing");
    command.flag("--llm-source", advice.llm.prompt.with_source,
                 "Also send the source code around the lines that a trace names");
    command.flag("--show-prompt", advice.llm.options.only_show, "Print what --llm would send, and send nothing");
}

} // namespace iosage::cli
