#include "advise/llm/consultant.h"

#include "advise/llm/model_client.h"

namespace iosage::advise {
namespace {

void note_failure(Consultation& consultation, const Error& error) {
    consultation.outcome = Consultation::Outcome::failed;
    consultation.cause = cause_with_subject(error);
    consultation.help = error.help();
}

} // namespace

Consultant::Consultant(const ModelRequest& request, KnowledgeFiles knowledge, const Site& site)
    : request_(request), knowledge_(std::move(knowledge)) {
    try {
        client_ = open_model_client(request, knowledge_, site);
    } catch (const Error& error) {
        obstacle_ = error;
    }
}

void Consultant::ask(const Question& question, Consultation& consultation) const {
    const Prompt prompt = build_prompt(question, knowledge_);
    consultation.notes = prompt.notes;
    if (request_.only_show) {
        consultation.outcome = Consultation::Outcome::only_shown;
        consultation.request = prompt.request;
        consultation.body = client_ ? llm::request_body(client_->endpoint(), prompt.request) : "";
        consultation.url = client_ ? client_->endpoint().url : "";
    } else if (client_) {
        const llm::ChatReply reply = client_->ask(prompt.request, is_answer);
        consultation.model = reply.model.empty() ? consultation.model : reply.model;
        consultation.tokens = reply.tokens;
        consultation.from_cache = reply.from_cache;
        consultation.notes.insert(consultation.notes.end(), reply.warnings.begin(), reply.warnings.end());
        CheckedAnswer answer = check_answer(reply.text, question, prompt);
        consultation.outcome = Consultation::Outcome::answered;
        consultation.recommendations = std::move(answer.recommendations);
        consultation.dropped = std::move(answer.dropped);
    } else if (obstacle_) {
        note_failure(consultation, *obstacle_);
    }
}

Consultation Consultant::consult(const Question& question) const {
    Consultation consultation;
    if (client_) {
        consultation.provider = client_->endpoint().provider;
        consultation.model = client_->endpoint().model;
    }
    try {
        if (is_worth_asking(question)) {
            ask(question, consultation);
        }
    } catch (const llm::ChatError& error) {
        consultation.tokens = error.tokens();
        note_failure(consultation, error);
    } catch (const Error& error) {
        note_failure(consultation, error);
    }
    return consultation;
}

} // namespace iosage::advise
