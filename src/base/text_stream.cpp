#include "base/text_stream.h"

#include <unicode/ucnv.h>

#include <array>

#include "base/error.h"
#include "base/shared_library.h"
#include "base/units.h"

/// ICU's headers add its version to each name, which this step lets them do.
#define ICU(name) IOSAGE_FUNCTION(icu_library(), name)

namespace iosage::inline base {
namespace {

/// In UTF-8, in UTF-16 and as a mark.
constexpr std::size_t longest_character = 4;

const SharedLibrary& icu_library() {
    static const SharedLibrary opened("ICU", {IOSAGE_ICUUC_LIBRARY, "libicuuc.so." U_ICU_VERSION_SHORT},
                                      "install ICU " U_ICU_VERSION_SHORT
                                      ", or save the file as UTF-8 without a byte-order mark");
    return opened;
}

} // namespace

class TextStream::Converter {
public:
    explicit Converter(const char* encoding) : from_(open(encoding)), to_(open("UTF-8")) {}

    std::size_t read(Stream& source, std::span<char> out) {
        while (rest_.empty()) {
            const std::size_t count = source.read_fully(bytes_);
            if (count == 0) {
                return 0;
            }
            rest_ = is_first_ ? without_mark(convert(count)) : convert(count);
            is_first_ = false;
        }
        const std::size_t count = rest_.copy(out.data(), out.size());
        rest_.remove_prefix(count);
        return count;
    }

private:
    using Handle = std::unique_ptr<UConverter, void (*)(UConverter*)>;
    static constexpr std::size_t block_bytes = 8 * KiB;

    static Handle open(const char* encoding) {
        UErrorCode status = U_ZERO_ERROR;
        Handle handle(ICU(ucnv_open)(encoding, &status), ICU(ucnv_close));
        if (!handle) {
            throw Error(ErrorKind::unsupported, "ICU", std::string("cannot read ") + encoding, "save it as UTF-8");
        }
        return handle;
    }

    /// The converters keep a character that the block cuts, and put U+FFFD for what is none.
    std::string_view convert(std::size_t count) {
        std::array<UChar, 1024> pivot{};
        UChar* pivot_read = pivot.data();
        UChar* pivot_written = pivot.data();
        const char* source = bytes_.data();
        char* target = text_.data();
        UErrorCode status = U_ZERO_ERROR;
        static const auto run = ICU(ucnv_convertEx);
        run(to_.get(), from_.get(), &target, text_.end(), &source, source + count, pivot.data(), &pivot_read,
            &pivot_written, pivot.end(), /*reset=*/0, /*flush=*/0, &status);
        return {text_.data(), target};
    }

    Handle from_;
    Handle to_;
    std::array<char, block_bytes> bytes_{};
    std::array<char, (block_bytes + 1) * longest_character> text_{};
    std::string_view rest_;
    bool is_first_ = true;
};

TextStream::TextStream(Stream& source) : source_(source, longest_character) {
    if (const std::string encoding(marked_encoding(source_.head())); !encoding.empty()) {
        converter_ = std::make_unique<Converter>(encoding.c_str());
    }
}

TextStream::~TextStream() = default;

std::size_t TextStream::read(std::span<char> out) {
    return converter_ ? converter_->read(source_, out) : source_.read(out);
}

std::string decode_text(std::string_view bytes) {
    MemoryStream stream(bytes);
    TextStream decoded(stream);
    std::string text;
    std::string block(4 * KiB, '\0');
    text.reserve(bytes.size());
    while (const std::size_t count = decoded.read(block)) {
        text.append(block, 0, count);
    }
    return text;
}

std::string_view marked_encoding(std::string_view bytes) {
    // Loading ICU would slow every diagnosis, and no mark in use starts with a lower byte.
    if (bytes.empty() || static_cast<unsigned char>(bytes[0]) < 0xEF) {
        return "";
    }
    UErrorCode status = U_ZERO_ERROR;
    const auto length = static_cast<std::int32_t>(std::min(bytes.size(), longest_character));
    const char* name = ICU(ucnv_detectUnicodeSignature)(bytes.data(), length, nullptr, &status);
    return name == nullptr ? "" : name;
}

} // namespace iosage::inline base
