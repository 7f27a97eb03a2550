#include "helpers/content/json_scanner.h"

#include <algorithm>

#include "base/limits.h"
#include "base/text.h"
#include "helpers/content/formats.h"

namespace iosage::content {
namespace {

class JsonScanner {
public:
    JsonScanner(Stream& text, const std::function<void(std::string_view)>& take) : text_(text), take_(take) {}

    bool document() {
        // peek gives a NUL at the end, and then leaves the block empty.
        return value(0) && peek() == '\0' && size_ == 0;
    }

private:
    char peek() {
        if (at_ == size_) {
            take_({block_.data(), kept_});
            size_ = text_.read(block_);
            at_ = kept_ = 0;
        }
        return at_ < size_ ? block_[at_] : '\0';
    }

    /// What is kept moves to the front of the block.
    bool keep_if(bool is_wanted) {
        if (is_wanted) {
            block_[kept_++] = block_[at_++];
        }
        return is_wanted;
    }
    bool accept(char wanted) { return keep_if(peek() == wanted); }
    bool one_of(std::string_view set) { return keep_if(set.find(peek()) != std::string_view::npos); }
    bool word(std::string_view letters) {
        return std::ranges::all_of(letters, [&](char letter) { return accept(letter); });
    }

    void skip_blanks() {
        while (is_blank(peek())) {
            ++at_;
        }
    }

    bool digits() {
        const bool has_one = is_digit(peek());
        while (keep_if(is_digit(peek()))) {
        }
        return has_one;
    }

    bool number() {
        accept('-');
        if (peek() == 'I') {
            return word("Infinity");
        }
        if (!(accept('0') || digits()) || (accept('.') && !digits())) {
            return false;
        }
        if (!one_of("eE")) {
            return true;
        }
        one_of("+-");
        return digits();
    }

    bool escape() {
        if (!accept('u')) {
            return one_of("\"\\/bfnrt");
        }
        int count = 0;
        while (count < 4 && one_of("0123456789abcdefABCDEF")) {
            ++count;
        }
        return count == 4;
    }

    bool string() {
        bool is_valid = accept('"');
        while (is_valid && !accept('"')) {
            is_valid = accept('\\') ? escape() : keep_if(static_cast<unsigned char>(peek()) >= ' ');
        }
        return is_valid;
    }

    bool key() {
        skip_blanks();
        const bool is_valid = string();
        skip_blanks();
        return is_valid && accept(':');
    }

    bool container(char closing, std::size_t depth) {
        keep_if(true);
        skip_blanks();
        if (accept(closing)) {
            return true;
        }
        do {
            if ((closing == '}' && !key()) || !value(depth + 1)) {
                return false;
            }
        } while (accept(','));
        return accept(closing);
    }

    bool bare_value(std::size_t depth) {
        switch (peek()) {
        case '{':
            return container('}', depth);
        case '[':
            return container(']', depth);
        case '"':
            return string();
        case 't':
            return word("true");
        case 'f':
            return word("false");
        case 'n':
            return word("null");
        case 'N':
            return word("NaN");
        default:
            return number();
        }
    }

    bool value(std::size_t depth) {
        skip_blanks();
        const bool is_valid = depth <= limits::document_depth && bare_value(depth);
        skip_blanks();
        return is_valid;
    }

    Stream& text_;
    const std::function<void(std::string_view)>& take_;
    std::string block_ = std::string(64 * KiB, '\0');
    std::size_t size_ = 0;
    std::size_t at_ = 0;
    std::size_t kept_ = 0;
};

} // namespace

bool compact_json(Stream& text, const std::function<void(std::string_view)>& take) {
    return JsonScanner(text, take).document();
}

std::optional<Summary> digest_json(const InputFile& file) {
    RangeStream text(file);
    Digest digest;
    if (!compact_json(text, [&](std::string_view piece) { digest.append(piece); })) {
        return std::nullopt;
    }
    return digest.summary();
}

} // namespace iosage::content
