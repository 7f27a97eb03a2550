#include <algorithm>

#include "advise/anonymiser.h"
#include "advise/llm/llm_advice.h"
#include "base/secrets.h"
#include "export/search/clone.h"
#include "fuzz/checks.h"
#include "fuzz/samples.h"
#include "fuzz/targets.h"
#include "support/http/failure.h"
#include "support/llm/response.h"
#include "workflow/llm/llm_judgement.h"

namespace iosage::fuzz {
namespace {

void check_as_advice(const Node& reply) {
    SampleJob& job = sample_job();
    static detect::Diagnosis diagnosis = job.diagnosis;
    static const advise::Advice advice = shipped().advisor.advise(job.view, diagnosis, shipped().cards, job.folder);
    static const advise::Question question{job.view,          diagnosis,  advice, shipped().cards,
                                           shipped().advisor, job.folder, {}};
    static const advise::Prompt prompt = advise::build_prompt(question, shipped().knowledge, llm::LlmOptions().budget);
    advise::make_patch(advise::check_answer(reply, question, prompt).recommendations, job.folder,
                       {true, true, true, true});
}

} // namespace

/// A server's response in either wire format, or else the model's own text.
void read_model_reply(std::string_view input) {
    std::string text(input);
    const http::HttpResponse response{.status = 200, .headers = {{"retry-after", text.substr(0, 40)}}, .body = text};
    llm::read_model_names(response);
    require(http::requested_delay(response).value_or(0) >= 0, "a delay is not negative");
    for (const llm::WireFormat format : {llm::WireFormat::anthropic, llm::WireFormat::openai}) {
        const llm::Answer answer = llm::read_answer(format, response);
        if (answer.outcome == llm::Outcome::rejected) {
            llm::rejection_of(answer);
            return;
        }
        text = answer.outcome == llm::Outcome::complete ? answer.text : text;
    }
    const Node reply = llm::json_in_reply(text);
    workflow::StageAnswer answer;
    if (!is_accepted([&] { workflow::read_stage_answer(reply, sample_snapshot(), shipped().stage_rules, answer); })) {
        check_as_advice(reply);
    }
}

void read_secrets(std::string_view input) {
    const RedactedText cleaned = remove_secrets(input);
    require(std::ranges::count(cleaned.text, '\n') == std::ranges::count(input, '\n'), "all lines stay");
    require(cleaned.removed > 0 || cleaned.text == input, "a text without secrets stays as it is");
    static const advise::PublicWords words = advise::load_public_words(shipped().knowledge, shipped().advisor.stacks());
    advise::Anonymiser anonymiser(words);
    anonymiser.hide_in_prose(input);
    static_cast<void>(anonymiser.reveal(anonymiser.hide_in_file(input)));
}

void read_dashboard(std::string_view input) {
    const search::BaseDashboard base{"base", std::string(input), "run1", {"n1.site", "n2.site"}};
    is_accepted([&] { search::hints_of(base); });
    search::clone_dashboard(base,
                            {"run2", "traces", {{"a", "b", "c"}, "2026-01-01T00:00:00Z", "2026-01-02T00:00:00Z"}});
}

} // namespace iosage::fuzz
