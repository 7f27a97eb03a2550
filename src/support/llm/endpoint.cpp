#include "support/llm/endpoint.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"
#include "support/llm/providers.h"

namespace iosage::llm {
namespace {

constexpr const char* own_key_variable = "IOSAGE_LLM_KEY";

bool is_set(const std::string& variable) {
    return !trim(environment_variable(variable).value_or("")).empty();
}

/// The format that a URL with a request's full path stands for.
std::optional<WireFormat> format_of(const http::Url& url) {
    if (url.path.ends_with("/chat/completions")) {
        return WireFormat::openai;
    }
    return url.path.ends_with("/v1/messages") ? std::optional(WireFormat::anthropic) : std::nullopt;
}

/// The request's URL, from a bare host, a base URL or that URL itself.
http::Url completed(http::Url url, const Provider& provider) {
    if (url.path.empty() && url.host == provider.url.host && url.port == provider.url.port) {
        url.path = provider.url.path;
    }
    if (format_of(url)) {
        return url;
    }
    if (provider.format == WireFormat::anthropic) {
        url.path += url.path.ends_with("/v1") ? "/messages" : "/v1/messages";
    } else {
        url.path += url.path.empty() ? "/v1/chat/completions" : "/chat/completions";
    }
    return url;
}

http::Url configured_url(const Provider& provider) {
    return is_set(provider.url_variable)
               ? parse_llm_url(environment_variable(provider.url_variable).value_or(""), provider.url_variable)
               : provider.url;
}

bool is_same_place(const http::Url& one, const http::Url& other, const Provider& provider) {
    return completed(one, provider).shown() == completed(other, provider).shown();
}

bool belongs_to(const http::Url& url, const Provider& provider) {
    try {
        return is_same_place(url, provider.url, provider) || is_same_place(url, configured_url(provider), provider);
    } catch (const Error&) {
        // A broken variable matters only to those who rely on it.
        return false;
    }
}

bool is_configured(const Provider& provider) {
    return provider.hosted &&
           (is_set(provider.url_variable) || std::ranges::any_of(provider.key_variables, is_set, &KeyVariable::name));
}

std::string names_of(const std::vector<Provider>& providers) {
    std::vector<std::string> names(providers.size());
    std::ranges::transform(providers, names.begin(), &Provider::name);
    return join(names, ", ");
}

Error nothing_chosen(const std::vector<Provider>& providers) {
    std::vector<std::string> variables;
    for (const Provider& provider : providers) {
        if (provider.hosted && !provider.key_variables.empty()) {
            variables.push_back(provider.key_variables.front().name);
        }
    }
    return usage_error("no language model is chosen",
                       fmt::format("set one of {}; or give a server's address with --llm-url; or use --llm-provider "
                                   "with one of {}",
                                   join(variables, ", "), names_of(providers)));
}

Provider choose_provider(const std::string& name, const std::optional<http::Url>& url,
                         const std::vector<Provider>& known) {
    if (!name.empty()) {
        const auto named = std::ranges::find_if(
            known, [&](const Provider& provider) { return lower_case(provider.name) == lower_case(name); });
        if (named == known.end()) {
            throw usage_error(fmt::format("\"{}\" is not among the providers", name),
                              fmt::format("use one of {}, or give a server's address with --llm-url", names_of(known)));
        }
        return *named;
    }
    if (url) {
        const auto owner = std::ranges::find_if(known, [&](const Provider& one) { return belongs_to(*url, one); });
        return owner != known.end() ? *owner : Provider{.name = "custom"};
    }
    const auto configured = std::ranges::find_if(known, is_configured);
    if (configured == known.end()) {
        throw nothing_chosen(known);
    }
    return *configured;
}

void add_key(Endpoint& endpoint, const std::vector<KeyVariable>& provider_variables) {
    KeyVariable source{own_key_variable,
                       endpoint.format == WireFormat::anthropic ? KeyHeader::x_api_key : KeyHeader::bearer};
    if (!provider_variables.empty()) {
        const auto set = std::ranges::find_if(provider_variables, is_set, &KeyVariable::name);
        if (is_set(own_key_variable)) {
            source.header = provider_variables.front().header;
        } else {
            source = set != provider_variables.end() ? *set : provider_variables.front();
        }
    }
    endpoint.key_variable = source.name;
    endpoint.key_header = source.header;
    endpoint.key = trim(environment_variable(source.name).value_or(""));
    if (std::ranges::any_of(endpoint.key, [](unsigned char c) { return c < ' ' || c > '~'; })) {
        throw Error(ErrorKind::usage, source.name, "the key holds a line break or another character that no key has",
                    "copy the key again");
    }
}

} // namespace

Endpoint resolve_endpoint(const LlmOptions& options, const KnowledgeFiles& knowledge) {
    const std::optional<http::Url> asked =
        options.url.empty() ? std::nullopt : std::optional(parse_llm_url(options.url, "--llm-url"));
    const Provider provider = choose_provider(options.provider, asked, read_providers(knowledge));
    const http::Url url = completed(asked ? *asked : configured_url(provider), provider);

    Endpoint endpoint{.provider = provider.name,
                      .format = format_of(url).value_or(provider.format),
                      .url = url,
                      .model = options.model.empty() ? provider.model : options.model,
                      .timeout_seconds = options.timeout_seconds,
                      .max_tokens = options.max_tokens,
                      .temperature = options.temperature};
    if (endpoint.format == provider.format) {
        endpoint.limit_field = provider.limit_field;
    }
    add_key(endpoint, belongs_to(url, provider) ? provider.key_variables : std::vector<KeyVariable>());
    if (!endpoint.key.empty() || !url.credentials.empty()) {
        http::refuse_clear_text(url);
    }
    // Without a key the service would refuse the prompt, but only after receiving it.
    if (provider.hosted && endpoint.key.empty() && is_same_place(url, provider.url, provider)) {
        throw usage_error(fmt::format("{} needs a key", provider.name), fmt::format("set {}", endpoint.key_variable));
    }
    return endpoint;
}

} // namespace iosage::llm
