#include "advise/llm/shown_file.h"

#include <algorithm>

#include "advise/llm/shown_parts.h"
#include "base/secrets.h"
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

bool splits_a_name(std::string_view text, std::size_t at) {
    return at > 0 && at < text.size() && is_name_character(text[at - 1]) && is_name_character(text[at]);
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

/// The smallest edit that turns a quoted text of the file into another, or else why there is none.
/// A quotation may differ from the file in its line endings and, within one line, in its spacing.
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

/// Each run of hidden bytes within a line, with the blanks between them.
std::vector<std::string_view> hidden_runs(const ShownParts& parts) {
    const std::string_view text = parts.text();
    std::vector<std::string_view> runs;
    bool is_open = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (is_blank(text[at])) {
            is_open = is_open && text[at] != '\n' && text[at] != '\r';
        } else if (parts.is_shown(at)) {
            is_open = false;
        } else if (std::exchange(is_open, true)) {
            runs.back() = {runs.back().data(), text.data() + at + 1};
        } else {
            runs.push_back(text.substr(at, 1));
        }
    }
    return runs;
}

std::size_t offset_of(std::string_view part, std::string_view text) {
    return static_cast<std::size_t>(part.data() - text.data());
}

} // namespace

ShownFile::ShownFile(const jobfiles::JobFile& file, const IoWords& words) : shown_{file.path, "", file.syntax} {
    ShownParts parts = shown_parts(file, words);
    // A secret may consist of ordinary words.
    for (const std::string_view secret : find_secrets(file.text)) {
        parts.hide(secret);
    }
    std::size_t done = 0;
    for (const std::string_view run : hidden_runs(parts)) {
        shown_.text.append(file.text, done, offset_of(run, file.text) - done);
        gaps_.push_back({shown_.text.size(), std::string(run)});
        shown_.text += removed_mark;
        done = offset_of(run, file.text) + run.size();
    }
    shown_.text.append(file.text, done);
}

std::variant<TextEdit, std::string> ShownFile::real_edit(std::string_view old_text, std::string_view new_text) const {
    auto change = locate_change(shown_, old_text, new_text);
    auto* edit = std::get_if<TextEdit>(&change);
    if (edit == nullptr) {
        return change;
    }
    // What both texts start or end with may reach into a mark.
    for (const Gap& gap : gaps_) {
        const std::size_t end = gap.place + removed_mark.size();
        if (edit->begin > gap.place && edit->begin < end) {
            edit->replacement.insert(0, removed_mark.substr(0, std::exchange(edit->begin, gap.place) - gap.place));
        }
        if (edit->end > gap.place && edit->end < end) {
            edit->replacement += removed_mark.substr(std::exchange(edit->end, end) - gap.place);
        }
    }
    constexpr const char* refusal = "its edit touches a secret, or other text that was not sent";
    TextEdit real{edit->begin, edit->end, ""};
    std::string_view rest = edit->replacement;
    for (const Gap& gap : gaps_) {
        if (gap.place >= edit->end) {
            break;
        }
        real.end = real.end + gap.text.size() - removed_mark.size();
        if (gap.place < edit->begin) {
            real.begin = real.begin + gap.text.size() - removed_mark.size();
            continue;
        }
        const std::size_t mark = rest.find(removed_mark);
        if (mark == std::string_view::npos) {
            return refusal;
        }
        real.replacement.append(rest.substr(0, mark)).append(gap.text);
        rest.remove_prefix(mark + removed_mark.size());
    }
    if (contains(rest, removed_mark)) {
        return refusal;
    }
    real.replacement += rest;
    return real;
}

std::string shown_command(std::string_view command, const IoWords& words) {
    ShownParts parts(command);
    const std::vector<std::string_view> arguments = split_words(command);
    for (const std::string_view argument : arguments) {
        show_argument(argument, words, parts);
    }
    std::string text;
    std::size_t done = 0;
    for (const std::string_view run : hidden_runs(parts)) {
        text.append(command.substr(done, offset_of(run, command) - done)).append(removed_mark);
        done = offset_of(run, command) + run.size();
    }
    return text.append(command.substr(done));
}

} // namespace iosage::advise
