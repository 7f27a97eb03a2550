#include "workflow/llm/stage_prompt.h"

#include <fmt/format.h>

#include "base/line_reader.h"
#include "base/node.h"
#include "base/secrets.h"
#include "base/text.h"
#include "workflow/grounding.h"
#include "workflow/snapshot_file.h"

namespace iosage::workflow {
namespace {

KnowledgeFile prompt_file(const KnowledgeFiles& knowledge, const std::string& name) {
    KnowledgeFile file = knowledge.find("prompt/" + name).value_or(KnowledgeFile());
    file.content = normalise_text(file.content, file.source);
    return file;
}

/// Secrets go from each text by itself, so that the JSON around them stays whole.
std::string as_data(Snapshot snapshot) {
    const auto clean = [](std::string& text) { text = remove_secrets(text).text; };
    clean(snapshot.workflow);
    clean(snapshot.stage);
    std::ranges::for_each(snapshot.predecessors, clean);
    for (const Metric& metric : metrics) {
        if (metric.unit == Unit::text) {
            snapshot.set_text(metric, remove_secrets(snapshot[metric].text).text);
        } else if (snapshot.has(metric) && metric.unit != Unit::flag) {
            // A model would spend tokens on all seventeen digits, and copy them wrongly.
            snapshot.set(metric, parse_real(plain_value(snapshot, metric)), snapshot[metric].origin);
        }
    }
    std::string text;
    JsonWriter json(text, JsonWriter::Layout::one_line);
    write_snapshot(json, snapshot);
    return text;
}

std::string list_classes(const Rules& rules, bool with_definitions) {
    std::string text = "\n# Classes\n";
    for (const BottleneckClass& one : rules.classes()) {
        text += with_definitions ? fmt::format("- {}: {}. {}\n", one.name, one.title, one.meaning)
                                 : fmt::format("- {}\n", one.name);
    }
    return text;
}

/// Examples of classes that the rules in use do not have are left out.
std::string solved_examples(const KnowledgeFile& file, const Rules& rules) {
    std::string text = "\n# Solved examples\n";
    for (const std::string_view line : split(file.content, '\n')) {
        if (trim(line).empty()) {
            continue;
        }
        const Node root = parse_json(line, file.source);
        const Node& answer = root.at("annotation");
        const std::string& bottleneck = answer.at("bottleneck").text();
        if (bottleneck != undetermined && rules.find(bottleneck) == nullptr) {
            continue;
        }
        Snapshot snapshot = read_snapshots(line, file.source).front().snapshot;
        snapshot.complete();
        text += fmt::format("Snapshot: {}\nReply: ", as_data(snapshot));
        JsonWriter json(text, JsonWriter::Layout::one_line);
        json.begin_object().field("bottleneck", bottleneck).field("confidence", answer.at("confidence").text());
        json.field("key_signals", answer.at("key_signals").texts());
        json.field("explanation", answer.at("explanation").text()).end_object();
        text += "\n\n";
    }
    return text;
}

std::string reply_schema(const Rules& rules, bool with_reasoning) {
    std::vector<std::string_view> classes;
    for (const BottleneckClass& one : rules.classes()) {
        classes.emplace_back(one.name);
    }
    classes.push_back(undetermined);

    std::string text;
    JsonWriter json(text, JsonWriter::Layout::one_line);
    std::vector<std::string_view> required;
    const auto property = [&](std::string_view name, std::string_view type) -> JsonWriter& {
        required.push_back(name);
        return json.key(name).begin_object().field("type", type);
    };
    json.begin_object().field("type", "object").field("additionalProperties", false).key("properties").begin_object();
    // Servers keep this order, and reasoning helps only if it comes before the answer.
    if (with_reasoning) {
        property("reasoning", "string").end_object();
    }
    property("bottleneck", "string").field("enum", classes).end_object();
    property("confidence", "string")
        .field("enum", std::vector(confidence_names.rbegin(), confidence_names.rend()))
        .end_object();
    property("key_signals", "array").key("items").begin_object().field("type", "string").end_object().end_object();
    property("explanation", "string").end_object();
    json.end_object().field("required", required).end_object();
    return text;
}

} // namespace

Strategy strategy_named(std::string_view name) {
    const auto* found = std::ranges::find(strategy_names, as_identifier(name));
    if (found == strategy_names.end()) {
        throw usage_error(fmt::format("--strategy cannot be \"{}\"", name),
                          "use classify_only, zero_shot, few_shot or chain_of_thought; the rules always answer too");
    }
    return static_cast<Strategy>(found - strategy_names.begin());
}

StagePrompt::StagePrompt(Strategy strategy, const KnowledgeFiles& knowledge, const Rules& rules)
    : instructions_(prompt_file(knowledge, "stage-instructions.txt").content +
                    list_classes(rules, strategy != Strategy::classify_only)),
      schema_(reply_schema(rules, strategy == Strategy::chain_of_thought)) {
    if (strategy == Strategy::few_shot) {
        instructions_ += solved_examples(prompt_file(knowledge, "stage-examples.jsonl"), rules);
    } else if (strategy == Strategy::chain_of_thought) {
        instructions_ += "\n# Checklist\n" + prompt_file(knowledge, "stage-checklist.txt").content;
    }
}

llm::ChatRequest StagePrompt::about(const Snapshot& snapshot) const {
    return {instructions_, fmt::format("Snapshot: {}\nReply with the JSON object.\n", as_data(snapshot)), schema_};
}

} // namespace iosage::workflow
