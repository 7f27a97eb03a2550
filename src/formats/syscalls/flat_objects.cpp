#include "formats/syscalls/flat_objects.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"

namespace iosage::syscalls {

FlatObjects::FlatObjects(const TraceFile& file, PartReport& report, std::size_t tail_bytes)
    : file_(file), report_(report), stream_(file, tail_bytes) {}

bool FlatObjects::fill() {
    lines_before_ += static_cast<std::size_t>(
        std::count(text_.begin(), text_.begin() + static_cast<std::ptrdiff_t>(position_), '\n'));
    text_.erase(0, std::exchange(position_, 0));
    const std::size_t kept = text_.size();
    text_.resize(kept + 64 * KiB);
    text_.resize(kept + decoded_stream_.read_fully(std::span(text_).subspan(kept)));
    return text_.size() > kept;
}

FlatObjects::Parse FlatObjects::parse_text(std::size_t& at, std::string_view& value) {
    const std::string_view text = text_;
    const std::size_t start = ++at;
    bool has_escape = false;
    for (; at < text.size() && text[at] != '"' && text[at] != '\n'; ++at) {
        has_escape = has_escape || text[at] == '\\';
        at += text[at] == '\\' ? 1 : 0;
    }
    if (at >= text.size() || text[at] == '\n') {
        return at >= text.size() ? Parse::unfinished : Parse::damaged;
    }
    value = text.substr(start, at++ - start);
    value = has_escape ? decoded_.emplace_back(decode_escapes(value)) : value;
    return Parse::done;
}

FlatObjects::Parse FlatObjects::parse_value(std::size_t& at, std::string_view& value) {
    const std::string_view text = text_;
    const auto skip = [&](const auto& fits) {
        for (; at < text.size() && fits(text[at]); ++at) {
        }
    };
    skip(is_blank);
    const std::size_t start = at;
    Parse parse = Parse::done;
    if (text.substr(at).starts_with('"')) {
        parse = parse_text(at, value);
    } else {
        skip([](char c) { return is_letter(c) || is_digit(c) || c == '-' || c == '.' || c == '+'; });
        value = text.substr(start, at - start);
        parse = value.empty() ? Parse::damaged : parse;
        value = value == "null" || value == "NaN" ? std::string_view() : value;
    }
    skip(is_blank);
    return at >= text.size() ? Parse::unfinished : parse;
}

FlatObjects::Parse FlatObjects::parse_object(std::size_t& at) {
    members_.clear();
    decoded_.clear();
    for (char after = text_[at++]; after != '}'; after = text_[at++]) {
        Member& member = members_.emplace_back();
        Parse parse = parse_value(at, member.key);
        if (parse == Parse::done) {
            parse = text_[at++] == ':' ? parse_value(at, member.value) : Parse::damaged;
        }
        if (parse != Parse::done) {
            return parse;
        }
        if (text_[at] != ',' && text_[at] != '}') {
            return Parse::damaged;
        }
    }
    return Parse::done;
}

void FlatObjects::reject() {
    const std::string_view text = text_;
    // Counting lines for each of a million damaged objects would take too long.
    const auto line =
        report_.bad_lines == 0 ? static_cast<std::size_t>(std::ranges::count(text.substr(0, object_start_), '\n')) : 0;
    note_bad_line(report_, file_.path, lines_before_ + line + 1, text.substr(object_start_));
}

const std::vector<FlatObjects::Member>* FlatObjects::next() {
    while (true) {
        for (; position_ < text_.size() && text_[position_] != '{'; ++position_) {
            is_in_array_ = text_[position_] == '[' || (is_in_array_ && text_[position_] != ']');
        }
        std::size_t end = object_start_ = position_;
        const Parse parse = position_ == text_.size() ? Parse::unfinished : parse_object(end);
        if (parse == Parse::done) {
            position_ = end;
            return &members_;
        }
        if (parse == Parse::damaged || text_.size() - position_ > limits::line_bytes) {
            reject();
            ++position_;
        } else if (!fill()) {
            if (is_in_array_ || !text_.empty() || stream_.is_cut_short()) {
                report_.is_cut_short = true;
                report_.name = file_.path;
            }
            return nullptr;
        }
    }
}

} // namespace iosage::syscalls
