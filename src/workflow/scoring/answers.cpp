#include "workflow/scoring/answers.h"

#include <fmt/format.h>

#include "base/line_reader.h"
#include "base/text.h"
#include "render/render.h"
#include "workflow/grounding.h"

namespace iosage::workflow {
namespace {

constexpr int answers_format = 1;

/// Null for a null too.
const Node* given(const Node& table, std::string_view key) {
    const Node* value = table.find(key);
    return value == nullptr || value->type() == Node::Type::null ? nullptr : value;
}

/// In quotes or not. A word such as "n/a" is no count.
std::optional<double> count_in(const Node& value) {
    return value.type() == Node::Type::text ? std::optional<double>(parse_unsigned(value.text()))
                                            : value.number(0, 1e12);
}

void read_confidence(const Node& value, Answer& answer) {
    if (value.type() == Node::Type::number) {
        answer.probability = value.number();
    } else if (const std::string_view text = trim(value.text()); text.ends_with('%')) {
        answer.probability = parse_real(text.substr(0, text.size() - 1)).value_or(-1) / 100;
    } else {
        answer.probability = parse_real(text);
        answer.confidence = answer.probability ? "" : lower_case(text);
    }
    if (answer.probability && (*answer.probability < 0 || *answer.probability > 1)) {
        throw value.error("this is not a probability", R"(give a number from 0 to 1, or "80%", or a word like "high")");
    }
}

Answer read_answer(const Node& root, std::string place) {
    if (const Node* format = given(root, "format"); format != nullptr && count_in(*format) != answers_format) {
        throw format->error(fmt::format("these answers have format version {}, and this IOSage reads {}",
                                        count_in(*format).value_or(0), answers_format),
                            "use a newer IOSage");
    }
    if (given(root, "id") == nullptr || root.find("predicted") == nullptr) {
        throw root.error(R"(this is not an answer: it needs an "id" and a "predicted" class)",
                         "docs/workflow-snapshots.md shows the layout");
    }
    const auto text = [&](std::string_view key) {
        const Node* value = given(root, key);
        return std::string(value == nullptr ? "" : trim(value->text()));
    };
    const Node& id = root.at("id");
    Answer answer{.strategy = text("strategy").empty() ? "recorded" : lower_case(text("strategy")),
                  .id = id.type() == Node::Type::number ? fmt::format("{}", id.number()) : text("id"),
                  .predicted = as_identifier(text("predicted")),
                  .key_signals = signals_in(root.find("key_signals")),
                  .explanation = text("explanation"),
                  .place = std::move(place)};
    if (const Node* confidence = given(root, "confidence")) {
        read_confidence(*confidence, answer);
    }
    if (const Node* tokens = given(root, "total_tokens")) {
        answer.total_tokens = count_in(*tokens);
    }
    return answer;
}

} // namespace

std::vector<Answer> read_answers(std::string_view bytes, const std::string& source) {
    const std::string text = normalise_text(bytes, source);
    std::vector<Answer> answers;
    if (trim(text).starts_with('[')) {
        const Node root = parse_json(text, source);
        for (const Node& item : root.items()) {
            answers.push_back(read_answer(item, fmt::format("{}, answer {}", source, answers.size() + 1)));
        }
    } else {
        std::size_t number = 0;
        for (const std::string_view line : split(text, '\n')) {
            const std::string place = fmt::format("{}:{}", source, ++number);
            if (!trim(line).empty()) {
                answers.push_back(read_answer(parse_json(line, place), place));
            }
        }
    }
    if (answers.empty()) {
        throw Error(ErrorKind::invalid, source, "the file holds no answer", "check that this is the file you meant");
    }
    return answers;
}

std::string answer_line(const Answer& answer) {
    std::string line;
    JsonWriter json(line, JsonWriter::Layout::one_line);
    json.begin_object().field("format", answers_format).field("strategy", answer.strategy).field("id", answer.id);
    json.field("predicted", render::or_null(answer.predicted));
    if (answer.probability) {
        json.field("confidence", answer.probability);
    } else {
        json.field("confidence", render::or_null(answer.confidence));
    }
    json.field("key_signals", answer.key_signals).field("explanation", answer.explanation);
    json.field("total_tokens", answer.total_tokens).end_object();
    return line + '\n';
}

} // namespace iosage::workflow
