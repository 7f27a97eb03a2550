#include "support/llm/reply_cache.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/input_file.h"
#include "base/json_writer.h"
#include "base/node.h"
#include "base/output_file.h"

namespace iosage::llm {
namespace {

constexpr int cache_format_version = 1;
constexpr std::int64_t most_tokens = std::int64_t{1} << 53;

std::string to_json(const LlmCall& reply) {
    std::string text;
    JsonWriter json(text);
    json.begin_object().field("format_version", cache_format_version).field("model", reply.model);
    json.field("input_tokens", reply.tokens.input).field("output_tokens", reply.tokens.output);
    json.field("cost_dollars", reply.tokens.cost_dollars).field("warnings", reply.notes);
    json.field("text", reply.text).end_object();
    return text + '\n';
}

LlmCall from_json(const Node& root) {
    const auto count = [&](std::string_view key) {
        const Node& value = root.at(key);
        return value.type() == Node::Type::null ? std::nullopt : std::optional(value.integer(0, most_tokens));
    };
    const Node& cost = root.at("cost_dollars");
    return {.model = root.at("model").text(),
            .text = root.at("text").text(),
            .tokens = {count("input_tokens"), count("output_tokens"),
                       cost.type() == Node::Type::null ? std::nullopt : std::optional(cost.number())},
            .from_cache = true,
            .notes = root.at("warnings").texts()};
}

} // namespace

CacheEntry::CacheEntry(std::string folder, const http::HttpRequest& request) : folder_(std::move(folder)) {
    if (!folder_.empty()) {
        const std::string question =
            fmt::format("{}?{}\n{}", request.url.shown(), request.url.query, request.body.value_or(""));
        path_ = fmt::format("{}/{}.json", folder_, sha256(question));
    }
}

std::optional<LlmCall> CacheEntry::load() const {
    struct stat status{};
    // In a folder that others can write to, their files must not pass as our model's advice.
    if (folder_.empty() || ::lstat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_uid != ::geteuid()) {
        return std::nullopt;
    }
    try {
        const Node root = parse_json(read_file(path_), path_);
        const bool is_ours = root.at("format_version").number() == cache_format_version;
        return is_ours ? std::optional(from_json(root)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void CacheEntry::store(const LlmCall& reply) const {
    if (folder_.empty()) {
        return;
    }
    make_private_folders(folder_);
    try {
        write_file(path_, to_json(reply), private_mode);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // The question is then asked again.
    }
}

} // namespace iosage::llm
