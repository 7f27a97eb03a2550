#include "export/search/layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/option_values.h"
#include "base/sha256.h"
#include "base/text.h"
#include "export/search/connection.h"

namespace iosage::search {
namespace {

constexpr std::size_t longest_index_name = 255;
constexpr std::size_t longest_key = 200;
constexpr std::size_t digest_digits = 12;
constexpr int layout_version = 1;
/// By default a keyword is dropped above 256 characters, which paths exceed.
constexpr std::string_view text_mapping =
    R"({"type":"text","fields":{"keyword":{"type":"keyword","ignore_above":4096}}})";

bool is_plain(char c) {
    return (c >= 'a' && c <= 'z') || is_digit(c) || contains("_-.+=@", {&c, 1});
}

std::string mapping_of(const Field& field, bool has_unsigned_long) {
    if (field.type == "text") {
        return std::string(text_mapping);
    }
    // A program may ask for more bytes than a signed number holds. The call is kept, with the value in its source.
    const bool may_overflow = field.name == "size" || field.name == "offset";
    return fmt::format(R"({{"type":"{}"{}}})",
                       field.type == "unsigned_long" && !has_unsigned_long ? "keyword" : field.type,
                       may_overflow ? R"(,"ignore_malformed":true)" : "");
}

} // namespace

std::vector<Field> index_fields() {
    std::vector<Field> fields;
    const auto add = [&](std::string_view type, std::string_view names) {
        for (const std::string_view name : split_words(names)) {
            fields.push_back({name, type});
        }
    };
    add("date", "timestamp");
    add("date_nanos", "time_called");
    add("text", "session_name node systemcall type path new_path file_path layer");
    add("keyword", "return_value");
    add("keyword", kind_field);
    add("unsigned_long", "tid");
    add("long", "pid descriptor offset size duration_ns rank count");
    add("float", "usr sys idl wai stl dsk_read dsk_writ io_read io_writ net_recv net_send used free buff cach "
                 "paging_in paging_out ib_recv ib_send temperature_gpu utilization_gpu utilization_memory "
                 "memory_total_mib memory_free_mib memory_used_mib");
    return fields;
}

std::string session_key(std::string_view session) {
    std::string key = lower_case(session.substr(0, longest_key));
    std::ranges::replace_if(key, [](char c) { return !is_plain(c); }, '_');
    // No unchanged name has a tilde.
    return key == session ? key : key + '~' + sha256(session).substr(0, digest_digits);
}

std::string index_name(std::string_view session) {
    return std::string(index_prefix) + session_key(session);
}

void check_index_name(const std::string& name) {
    if (name.empty() || name.size() > longest_index_name || contains("_-+.", name.substr(0, 1)) ||
        !std::ranges::all_of(name, [](char c) { return is_plain(c) || c == '~'; })) {
        throw bad_value("--index", name,
                        "use up to 255 small letters, digits, _, - and dots, starting with a letter or a digit");
    }
}

std::string owner_mark(std::string_view run) {
    return fmt::format(R"("_meta":{{"iosage":{{"version":{},"run":{}}}}})", layout_version, json_string(run));
}

std::string index_definition(std::string_view run, bool has_unsigned_long) {
    std::vector<std::string> properties;
    for (const Field& field : index_fields()) {
        properties.push_back(fmt::format(R"("{}":{})", field.name, mapping_of(field, has_unsigned_long)));
    }
    // Left to itself, the server types any other field by its first value, which may look like a date or an integer.
    return fmt::format(R"({{"mappings":{{{},"date_detection":false,"dynamic_templates":[)"
                       R"({{"numbers":{{"match_mapping_type":"long","mapping":{{"type":"double"}}}}}}],)"
                       R"("properties":{{{}}}}}}})",
                       owner_mark(run), join(properties, ","));
}

} // namespace iosage::search
