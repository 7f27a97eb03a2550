#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/knowledge_files.h"
#include "support/http/url.h"

namespace iosage::llm {

/// What the user asked for. An empty text was not said.
struct LlmOptions {
    std::string provider;
    std::string url;
    std::string model;
    double timeout_seconds = 120;
    std::int64_t max_tokens = 4096;
    std::optional<double> temperature;
    /// The most that the prompt may take, in estimated tokens.
    std::size_t budget = 16000;
    bool without_cache = false;
    /// Build the prompt, and send nothing.
    bool only_show = false;
};

enum class WireFormat { anthropic, openai };
enum class KeyHeader { bearer, x_api_key };

/// Where a question goes, and how.
struct Endpoint {
    std::string provider;
    WireFormat format = WireFormat::openai;
    /// The request's full URL. Its credentials and its query are secret.
    http::Url url;
    /// Empty if the server is left to choose.
    std::string model;

    /// Secret, and may be empty.
    std::string key;
    KeyHeader key_header = KeyHeader::bearer;
    /// The variable that the key came from, or in which one would be looked for.
    std::string key_variable = "IOSAGE_LLM_KEY";
    /// The request's name for `max_tokens`.
    std::string limit_field = "max_tokens";
    double timeout_seconds = 120;
    std::int64_t max_tokens = 4096;
    std::optional<double> temperature;
};

/// Completes the options from llm.toml and the environment, without using the network. A provider's key
/// goes only to that provider's URL; IOSAGE_LLM_KEY goes to whichever URL was chosen.
Endpoint resolve_endpoint(const LlmOptions& options, const KnowledgeFiles& knowledge);

} // namespace iosage::llm
