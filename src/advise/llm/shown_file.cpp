#include "advise/llm/shown_file.h"

#include "advise/llm/shown_parts.h"
#include "advise/llm/text_change.h"
#include "base/secrets.h"
#include "base/text.h"

namespace iosage::advise {
namespace {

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

std::variant<jobfiles::TextEdit, std::string> ShownFile::real_edit(std::string_view old_text,
                                                                   std::string_view new_text) const {
    auto change = locate_change(shown_, old_text, new_text);
    auto* edit = std::get_if<jobfiles::TextEdit>(&change);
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
    jobfiles::TextEdit real{edit->begin, edit->end, ""};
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
