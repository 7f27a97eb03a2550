#include <span>

#include "formats/dftracer/record.h"
#include "formats/words.h"

namespace iosage::dftracer {
namespace {

using words::Word;

struct Key {
    std::string_view text;
    Field field = Field::unused;
};

constexpr auto record_keys = std::to_array<Key>({
    {"name", Field::name},
    {"cat", Field::category},
    {"pid", Field::process},
    {"tid", Field::thread},
    {"ts", Field::time},
    {"dur", Field::duration},
    {"ph", Field::phase},
    {"args", Field::arguments},
});

constexpr auto argument_keys = std::to_array<Key>({
    {"name", Field::label},
    {"value", Field::value},
    {"hhash", Field::host_hash},
    {"hostname", Field::host_name},
    {"fhash", Field::file_hash},
    {"fname", Field::file_name},
    {"pathname_hash", Field::path_hash},
    {"pathname", Field::path_name},
    {"ret", Field::result},
    {"size", Field::item_size},
    {"offset", Field::offset},
    {"whence", Field::whence},
    {"fd", Field::descriptor},
    {"flags", Field::flags},
    {"mode", Field::mode},
    {"cmd_hash", Field::command_hash},
    {"cmd", Field::command},
    {"exec_hash", Field::program_hash},
    {"exec", Field::program},
    {"cfg", Field::configuration},
    {"dft_cnt", Field::calls},
    {"dur", Field::duration_each},
    {"dur_sum", Field::duration_sum},
    {"ret_sum", Field::result_sum},
    {"size_sum", Field::item_size_sum},
    {"ret_min", Field::result_least},
    {"str_len", Field::text_length},
    {"ret_len", Field::text_length},
    {"s_len", Field::text_length},
    {"str_len_sum", Field::text_length_sum},
    {"ret_len_sum", Field::text_length_sum},
    {"s_len_sum", Field::text_length_sum},
});

/// Finds a key of fewer than eight characters without a branch, by a multiplier under which no two share a slot.
class KeyTable {
public:
    consteval explicit KeyTable(std::span<const Key> keys) : keys_(keys) {
        while (!place_short_keys()) {
            multiplier_ *= first_multiplier;
        }
    }

    [[nodiscard]] Field find_short(Word key) const {
        const std::size_t slot = slot_of(key);
        return static_cast<Field>(static_cast<unsigned>(fields_[slot]) * (words_[slot] == key ? 1U : 0U));
    }

    [[nodiscard]] Field find(std::string_view text) const {
        for (const Key& key : keys_) {
            if (key.text == text) {
                return key.field;
            }
        }
        return Field::unused;
    }

private:
    static constexpr unsigned slot_bits = 6;
    static constexpr Word first_multiplier = 0x9E3779B97F4A7C15;

    [[nodiscard]] constexpr std::size_t slot_of(Word key) const { return (key * multiplier_) >> (64 - slot_bits); }

    constexpr bool place_short_keys() {
        words_.fill(0);
        fields_.fill(Field::unused);
        for (const Key& key : keys_) {
            if (key.text.size() >= words::size) {
                continue;
            }
            Word word = 0;
            for (std::size_t at = 0; at < key.text.size(); ++at) {
                word |= static_cast<Word>(key.text[at]) << (8 * at);
            }
            if (words_[slot_of(word)] != 0) {
                return false;
            }
            words_[slot_of(word)] = word;
            fields_[slot_of(word)] = key.field;
        }
        return true;
    }

    std::span<const Key> keys_;
    Word multiplier_ = first_multiplier;
    std::array<Word, 1U << slot_bits> words_{};
    std::array<Field, 1U << slot_bits> fields_{};
};

constexpr KeyTable record_table(record_keys);
constexpr KeyTable argument_table(argument_keys);

// Each function below returns where it stopped, or null for malformed text. None passes the line's LF.

const char* skip_spaces(const char* at) {
    while (*at == ' ' || *at == '\t' || *at == '\r') {
        ++at;
    }
    return at;
}

bool is_one_of(char character, std::string_view characters) {
    return characters.find(character) != std::string_view::npos;
}

inline const char* find_quote_or_line_end(const char* at) {
    for (;; at += words::size) {
        const Word word = words::load(at);
        if (const Word marks = words::mark_equal(word, '"') | words::mark_equal(word, '\n')) {
            return at + words::first_mark(marks);
        }
    }
}

/// Whether the next key or the end of the object comes next.
bool ends_value(const char* at) {
    at = skip_spaces(at);
    if (*at == ',') {
        return is_one_of(*skip_spaces(at + 1), "\"}");
    }
    return *at == '}' && is_one_of(*skip_spaces(at + 1), "},[]{\n");
}

const char* find_closing_quote(const char* at) {
    for (at = find_quote_or_line_end(at); *at == '"'; at = find_quote_or_line_end(at + 1)) {
        if (ends_value(at + 1)) {
            return at;
        }
        // A key within a string: the line was cut, and another record was written after it.
        if (at[1] == ':') {
            break;
        }
    }
    return nullptr;
}

/// Skips an array or an object.
const char* skip_nested(const char* at) {
    std::size_t depth = 0;
    for (bool is_in_string = false; *at != '\n'; ++at) {
        if (*at == '"') {
            is_in_string = !is_in_string || !is_one_of(*skip_spaces(at + 1), ",:]}");
        } else if (!is_in_string && (*at == '[' || *at == '{')) {
            ++depth;
        } else if (!is_in_string && (*at == ']' || *at == '}') && --depth == 0) {
            return at + 1;
        }
    }
    return nullptr;
}

/// Skips a number or a word such as `null`.
inline const char* skip_bare(const char* at) {
    for (;; at += words::size) {
        const Word word = words::load(at);
        // Commas, quotes and white space all come before the minus sign.
        if (const Word marks = words::mark_below(word, '-') | words::mark_equal(word, '}')) {
            return at + words::first_mark(marks);
        }
    }
}

/// From the opening quote to the value, for any key.
const char* scan_any_key(const char* at, const KeyTable& keys, Field& field) {
    const char* end = *at == '"' ? find_quote_or_line_end(at + 1) : at;
    if (*end != '"') {
        return nullptr;
    }
    field = keys.find({at + 1, end});
    at = skip_spaces(end + 1);
    return *at == ':' ? skip_spaces(at + 1) : nullptr;
}

inline const char* scan_key(const char* at, const KeyTable& keys, Field& field) {
    // A branch for each length lets the processor go on to the value at once, which a computed length would not.
#pragma GCC unroll 8
    for (std::size_t length = 0; length < words::size; ++length) {
        const char* end = at + 1 + length;
        if (end[0] > '"') {
            continue;
        }
        if (*at != '"' || end[0] != '"' || end[1] != ':' || end[2] <= ' ') {
            break;
        }
        field = keys.find_short(words::prefix(words::load(at + 1), length));
        return end + 2;
    }
    Field any = Field::unused;
    at = scan_any_key(skip_spaces(at), keys, any);
    field = any;
    return at;
}

inline const char* scan_value(const char* at, Field field, Record& record) {
    if (*at == '"') {
        const char* end = find_quote_or_line_end(at + 1);
        if (end[0] != '"' || end[1] != ',' || end[2] != '"') {
            if (end = find_closing_quote(end); end == nullptr) {
                return nullptr;
            }
        }
        record.set(field, {at + 1, end});
        return end + 1;
    }
    const char* end = *at == '[' || *at == '{' ? skip_nested(at) : skip_bare(at);
    if (end == nullptr || end == at) {
        return nullptr;
    }
    if (*end == '+') {
        end = skip_bare(end + 1);
    }
    if (*at != 'n' || std::string_view(at, end) != "null") {
        record.set(field, {at, end});
    }
    return end;
}

template <bool IsArguments> const char* scan_object(const char* at, Record& record) {
    for (++at;; ++at) {
        if (*at != '"' && *(at = skip_spaces(at)) == '}') {
            return at + 1;
        }
        Field field = Field::unused;
        at = scan_key(at, IsArguments ? argument_table : record_table, field);
        if (at == nullptr) {
            return nullptr;
        }
        if (!IsArguments && *at == '{' && field == Field::arguments) {
            record.set(field, {});
            at = scan_object<true>(at, record);
        } else {
            at = scan_value(at, field, record);
        }
        if (at == nullptr) {
            return nullptr;
        }
        if (*at != ',' && *(at = skip_spaces(at)) != ',') {
            return *at == '}' ? at + 1 : nullptr;
        }
    }
}

} // namespace

const char* scan_record(const char* text, Record& record) {
    record.clear();
    return *text == '{' ? scan_object<false>(text, record) : nullptr;
}

} // namespace iosage::dftracer
