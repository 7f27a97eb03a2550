#include "helpers/content/json.h"

#include "base/input_file.h"
#include "base/text.h"
#include "helpers/content/digest.h"
#include "helpers/content/json_scanner.h"

namespace iosage::content {

Json Json::read(const std::string& path) {
    const std::string text = read_file(path);
    MemoryStream stream(text);
    std::string compact;
    if (!compact_json(stream, [&](std::string_view piece) { compact += piece; })) {
        refuse(std::string(base_name(path)) + " is not valid JSON");
    }
    return Json(compact);
}

void Json::refuse_value() const {
    refuse("the metadata has an unexpected value: " + source_.substr(0, 60));
}

std::vector<Json> Json::children(char opening) const {
    if (is_null()) {
        return {};
    }
    if (!source_.starts_with(opening)) {
        refuse_value();
    }
    std::vector<Json> found;
    std::size_t start = 1;
    int depth = 0;
    bool is_quoted = false;
    for (std::size_t at = 1; at < source_.size(); ++at) {
        const char c = source_[at];
        if (c == '\\') {
            ++at;
        } else if (c == '"' || is_quoted) {
            is_quoted = is_quoted != (c == '"');
        } else if (c == '[' || c == '{') {
            ++depth;
        } else if (depth > 0) {
            depth -= static_cast<int>(c == ']' || c == '}');
        } else if (at > start && (c == ',' || c == ':' || at + 1 == source_.size())) {
            found.push_back(Json(std::string_view(source_).substr(start, at - start)));
            start = at + 1;
        }
    }
    return found;
}

std::string Json::text() const {
    if (!is_text()) {
        refuse_value();
    }
    return decode_escapes(std::string_view(source_).substr(1, source_.size() - 2));
}

std::uint64_t Json::count() const {
    const auto value = parse_unsigned(source_);
    if (!value) {
        refuse_value();
    }
    return *value;
}

std::vector<Json> Json::items() const {
    return children('[');
}

std::map<std::string, Json> Json::members() const {
    const std::vector<Json> parts = children('{');
    std::map<std::string, Json> found;
    for (std::size_t at = 0; at < parts.size(); at += 2) {
        // Keys keep their escapes, as decoding could make two of them equal.
        const std::string& key = parts[at].source_;
        if (!found.emplace(key.substr(1, key.size() - 2), parts[at + 1]).second) {
            refuse("the metadata repeats the key " + key);
        }
    }
    return found;
}

Json Json::operator[](const std::string& key) const {
    return members()[key];
}

void Json::allow_keys(std::string_view keys) const {
    for (const auto& [key, value] : members()) {
        if (!is_among(key, keys)) {
            refuse("the metadata has the unknown key " + key);
        }
    }
}

std::string Json::sorted() const {
    std::vector<std::string> parts;
    if (source_.starts_with('{')) {
        for (const auto& [key, value] : members()) {
            parts.push_back('"' + key + "\":" + value.sorted());
        }
    } else if (source_.starts_with('[')) {
        for (const Json& item : items()) {
            parts.push_back(item.sorted());
        }
    } else {
        return source_;
    }
    return source_.front() + join(parts, ",") + source_.back();
}

} // namespace iosage::content
