#pragma once

#include <optional>

#include "advise/llm/answer.h"
#include "support/llm/chat.h"

namespace iosage::advise {

struct ModelRequest {
    llm::LlmChoice choice;
    QuestionStyle style;
    bool use_cache = true;
    /// Build the prompt, and send nothing.
    bool only_show = false;
};

/// What came of asking a language model about one job.
struct Consultation {
    enum class Outcome { answered, not_asked, failed, only_shown };

    Outcome outcome = Outcome::not_asked;
    std::string provider;
    std::string model;
    /// For a failure.
    std::string cause;
    std::string help;
    llm::TokenUse tokens;
    bool from_cache = false;
    std::vector<Recommendation> recommendations;
    std::vector<LeftOut> dropped;
    std::vector<std::string> notes;

    /// Only when shown: the prompt, and the bytes and address that it would have if a server is chosen.
    llm::ChatRequest request;
    std::string body;
    std::string url;
};

/// Asks a language model about jobs, and checks its answers. Its methods may be called from many threads.
class Consultant {
public:
    /// A model that cannot be used is no error here: each consultation then fails with that cause.
    Consultant(const ModelRequest& request, KnowledgeFiles knowledge, const Site& site);

    [[nodiscard]] Consultation consult(const Question& question) const;
    [[nodiscard]] const QuestionStyle& style() const { return request_.style; }
    [[nodiscard]] const std::optional<Error>& obstacle() const { return obstacle_; }

private:
    void ask(const Question& question, Consultation& consultation) const;

    ModelRequest request_;
    KnowledgeFiles knowledge_;
    std::optional<llm::ChatClient> client_;
    std::optional<Error> obstacle_;
};

} // namespace iosage::advise
