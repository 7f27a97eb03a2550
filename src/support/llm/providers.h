#pragma once

#include <string>
#include <vector>

#include "support/llm/endpoint.h"

namespace iosage::llm {

struct KeyVariable {
    std::string name;
    KeyHeader header = KeyHeader::bearer;
};

/// An entry of llm.toml, which explains the fields.
struct Provider {
    std::string name;
    WireFormat format = WireFormat::openai;
    http::Url url;
    std::string url_variable;
    std::vector<KeyVariable> key_variables;
    bool hosted = false;
    std::string model;
    std::string limit_field = "max_tokens";
};

/// In the file's order.
std::vector<Provider> read_providers(const KnowledgeFiles& knowledge);

http::Url parse_llm_url(std::string_view text, std::string_view source);

} // namespace iosage::llm
