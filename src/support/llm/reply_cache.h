#pragma once

#include <optional>
#include <string>

#include "support/http/http.h"
#include "support/llm/client.h"

namespace iosage::llm {

/// The file that keeps the reply to one request. It is named by a digest, and holds no part of the
/// request. Trouble with it is never an error: the question is simply asked again.
class CacheEntry {
public:
    /// With an empty `folder`, nothing is found or kept.
    CacheEntry(std::string folder, const http::HttpRequest& request);

    [[nodiscard]] std::optional<LlmCall> load() const;
    void store(const LlmCall& reply) const;

private:
    std::string folder_;
    std::string path_;
};

} // namespace iosage::llm
