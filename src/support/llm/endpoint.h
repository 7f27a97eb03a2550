#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/knowledge_files.h"

namespace iosage::llm {

/// What the user asked for. An empty text was not said.
struct LlmChoice {
    std::string provider;
    std::string url;
    std::string model;
    double timeout_seconds = 120;
    std::int64_t max_tokens = 4096;
    std::optional<double> temperature;
};

enum class WireFormat { anthropic, openai };
enum class KeyHeader { bearer, x_api_key };

/// Where a question goes, and how.
struct Endpoint {
    std::string provider;
    WireFormat format = WireFormat::openai;
    /// The request's full URL, without credentials or query, and so safe to show.
    std::string url;
    /// Empty if the server is left to choose.
    std::string model;

    /// These three are secret, and may be empty.
    std::string key;
    std::string url_credentials; ///< "user:password", as the URL spelled it.
    std::string url_query;

    KeyHeader key_header = KeyHeader::bearer;
    /// The variable that the key came from, or in which one would be looked for.
    std::string key_variable = "IOSAGE_LLM_KEY";
    /// The request's name for `max_tokens`.
    std::string limit_field = "max_tokens";
    double timeout_seconds = 120;
    std::int64_t max_tokens = 4096;
    std::optional<double> temperature;
};

/// Completes a choice from llm.toml and the environment, without using the network. A provider's key
/// goes only to that provider's URL; IOSAGE_LLM_KEY goes to whichever URL was chosen.
Endpoint resolve_endpoint(const LlmChoice& choice, const KnowledgeFiles& knowledge);

} // namespace iosage::llm
