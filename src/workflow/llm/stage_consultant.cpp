#include "workflow/llm/stage_consultant.h"

#include <fmt/format.h>

#include "advise/llm/model_client.h"
#include "workflow/llm/reply.h"

namespace iosage::workflow {
namespace {

ModelOpinion failure(const Error& error, const llm::TokenUse& tokens = {}) {
    ModelOpinion opinion;
    opinion.cause = advise::cause_with_subject(error);
    opinion.help = error.help();
    opinion.tokens = tokens;
    return opinion;
}

} // namespace

StageConsultant::StageConsultant(const advise::ModelRequest& request, Strategy strategy,
                                 const KnowledgeFiles& knowledge, const advise::Site& site, const Rules& rules)
    : request_(request), rules_(rules), prompt_(strategy, knowledge, rules) {
    try {
        client_ = advise::open_model_client(request, knowledge, site);
    } catch (const Error& error) {
        obstacle_ = error;
    }
}

ModelOpinion StageConsultant::ask(const Snapshot& snapshot) const {
    const llm::ChatRequest prompt = prompt_.about(snapshot);
    if (const std::size_t tokens = (prompt.system.size() + prompt.user.size()) / advise::bytes_per_token;
        tokens > request_.style.budget) {
        throw usage_error(
            fmt::format("the prompt takes about {} tokens, and the budget is {}", tokens, request_.style.budget),
            "raise --llm-budget");
    }
    ModelOpinion opinion;
    if (request_.only_show) {
        opinion.outcome = ModelOpinion::Outcome::only_shown;
        opinion.prompt = prompt;
    } else if (client_) {
        const llm::ChatReply reply = client_->ask(prompt, [&](std::string_view text) {
            return check_reply(text, snapshot, rules_).outcome == ModelOpinion::Outcome::answered;
        });
        opinion = check_reply(reply.text, snapshot, rules_);
        opinion.model = reply.model;
        opinion.tokens = reply.tokens;
        opinion.from_cache = reply.from_cache;
        opinion.warnings = reply.warnings;
    } else if (obstacle_) {
        opinion = failure(*obstacle_);
    }
    return opinion;
}

ModelOpinion StageConsultant::consult(const Snapshot& snapshot) const {
    ModelOpinion opinion;
    try {
        opinion = ask(snapshot);
    } catch (const llm::ChatError& error) {
        opinion = failure(error, error.tokens());
    } catch (const Error& error) {
        opinion = failure(error);
    }
    if (opinion.model.empty() && client_) {
        opinion.model = client_->endpoint().model;
    }
    return opinion;
}

} // namespace iosage::workflow
