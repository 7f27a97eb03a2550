#include "support/llm/providers.h"

#include <fmt/format.h>

#include "base/node.h"

namespace iosage::llm {
namespace {

constexpr int providers_format_version = 1;

/// Whether the value is `first`; throws if it is not `second` either.
bool is_first_of(const Node& value, std::string_view first, std::string_view second) {
    if (value.text() != first && value.text() != second) {
        throw value.error(fmt::format("\"{}\" is unknown", value.text()), fmt::format("use {} or {}", first, second));
    }
    return value.text() == first;
}

Provider read_provider(const Node& entry, const std::string& source) {
    entry.allow_keys({"format", "url", "url_variable", "key_variables", "hosted", "model", "limit_field"});
    Provider provider;
    provider.name = entry.key();
    provider.format =
        is_first_of(entry.at("format"), "anthropic", "openai") ? WireFormat::anthropic : WireFormat::openai;
    provider.url = parse_llm_url(entry.at("url").text(), fmt::format("{}: {}", source, provider.name));
    provider.url_variable = entry.text_or("url_variable", "");
    provider.hosted = entry.flag_or("hosted", false);
    provider.model = entry.text_or("model", "");
    provider.limit_field = entry.text_or("limit_field", provider.limit_field);
    for (const Node& variable : entry.items_or_none("key_variables")) {
        variable.allow_keys({"name", "header"});
        const bool is_bearer = is_first_of(variable.at("header"), "bearer", "x-api-key");
        provider.key_variables.push_back(
            {variable.at("name").text(), is_bearer ? KeyHeader::bearer : KeyHeader::x_api_key});
    }
    return provider;
}

} // namespace

std::vector<Provider> read_providers(const KnowledgeFiles& knowledge) {
    const KnowledgeFile file = knowledge.find("llm.toml").value_or(KnowledgeFile{"llm.toml", ""});
    const Node root = parse_toml(file.content, file.source);
    if (const auto version = root.at("format_version").integer(1, INT32_MAX); version > providers_format_version) {
        throw Error(ErrorKind::unsupported, file.source,
                    fmt::format("the file has format version {}, and this IOSage reads up to {}", version,
                                providers_format_version),
                    "update IOSage");
    }
    root.allow_keys({"format_version", "providers"});
    std::vector<Provider> providers;
    for (const Node& entry : root.at("providers").members()) {
        providers.push_back(read_provider(entry, file.source));
    }
    return providers;
}

http::Url parse_llm_url(std::string_view text, std::string_view source) {
    return http::parse_url(text, source, "write it like http://localhost:8000/v1, and put a key in IOSAGE_LLM_KEY");
}

} // namespace iosage::llm
