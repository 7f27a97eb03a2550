#include "advise/llm/text_change.h"

#include <algorithm>

#include "base/text.h"

namespace iosage::advise {
namespace {

using jobfiles::TextEdit;

std::string with_line_endings(std::string_view text, std::string_view ending) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        lines.emplace_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    }
    return join(lines, ending);
}

bool is_name_byte(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

bool splits_a_name(std::string_view text, std::size_t at) {
    return at > 0 && at < text.size() && is_name_byte(text[at - 1]) && is_name_byte(text[at]);
}

/// The length of the text at `at` that reads like the quotation if blanks are ignored; 0 if it does not.
std::size_t loose_match(std::string_view text, std::size_t at, std::string_view quotation) {
    std::size_t end = at;
    for (const char c : quotation) {
        if (is_blank(c)) {
            continue;
        }
        end = end == at ? end : std::min(text.find_first_not_of(" \t", end), text.size());
        if (end == text.size() || text[end] != c) {
            return 0;
        }
        ++end;
    }
    return end - at;
}

/// "= 2" must not be found in "= 20", nor "size" in "buffer_size".
std::vector<std::string_view> places_of(std::string_view text, std::string_view quotation, bool loosely) {
    std::vector<std::string_view> places;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::size_t exact = text.substr(at).starts_with(quotation) ? quotation.size() : 0;
        const std::size_t length = loosely ? loose_match(text, at, quotation) : exact;
        const std::size_t end = at + length;
        if (length > 0 && !splits_a_name(text, at) && !splits_a_name(text, end)) {
            places.push_back(text.substr(at, length));
        }
    }
    return places;
}

/// Narrows both texts to the words in which they differ, so that the file keeps its own spacing.
void trim_common_words(std::string_view& old_text, std::string_view& new_text) {
    const std::vector<std::string_view> before = split_words(old_text);
    const std::vector<std::string_view> after = split_words(new_text);
    std::size_t same = 0;
    while (same + 1 < std::min(before.size(), after.size()) && before[same] == after[same]) {
        ++same;
    }
    if (!before.empty() && !after.empty() && !contains(std::string_view(new_text.data(), after[same].data()), "\n")) {
        old_text = {before[same].data(), old_text.data() + old_text.size()};
        new_text = {after[same].data(), new_text.data() + new_text.size()};
    }
}

} // namespace

std::variant<TextEdit, std::string> locate_change(const jobfiles::JobFile& file, std::string_view old_text,
                                                  std::string_view new_text) {
    if (trim(old_text).empty()) {
        return "it quotes no text of the file";
    }
    const std::string quotation = with_line_endings(old_text, jobfiles::line_ending(file.text));
    const std::string wanted = with_line_endings(new_text, jobfiles::line_ending(file.text));
    std::vector<std::string_view> places = places_of(file.text, quotation, false);
    const bool loosely = places.empty() && !contains(trim(quotation), "\n");
    if (loosely) {
        places = places_of(file.text, trim(quotation), true);
    }
    if (places.size() != 1) {
        return places.empty() ? "the text that it replaces is not in the file"
                              : "the text that it replaces is in the file more than once";
    }
    if (split_words(quotation) == split_words(wanted)) {
        return "it changes nothing";
    }
    std::string_view found = places[0];
    std::string_view replacement = loosely ? trim(wanted) : wanted;
    if (loosely) {
        trim_common_words(found, replacement);
    }
    while (!found.empty() && !replacement.empty() && found.front() == replacement.front()) {
        found.remove_prefix(1);
        replacement.remove_prefix(1);
    }
    while (!found.empty() && !replacement.empty() && found.back() == replacement.back()) {
        found.remove_suffix(1);
        replacement.remove_suffix(1);
    }
    const auto begin = static_cast<std::size_t>(found.data() - file.text.data());
    return TextEdit{begin, begin + found.size(), std::string(replacement)};
}

} // namespace iosage::advise
