#include "formats/source.h"

#include "base/units.h"
#include "formats/darshan/header.h"
#include "formats/darshan/log_reader.h"
#include "formats/darshan/text_reader.h"
#include "formats/refusal.h"

namespace iosage {
namespace {

/// Room for the words of a mail before the pasted text starts.
constexpr std::size_t recognition_bytes = 16 * KiB;

std::optional<Codec> whole_file_codec(std::string_view head) {
    if (head.starts_with("\x1F\x8B")) {
        return Codec::gzip;
    }
    return head.starts_with("BZh") ? std::optional(Codec::bzip2) : std::nullopt;
}

bool is_current_log(std::string_view head) {
    return darshan::has_magic(head) && !head.starts_with("2.");
}

void require_parser_text(const std::string& name, std::string_view head) {
    if (!darshan::looks_like_parser_text(head.substr(0, recognition_bytes))) {
        throw explain_unreadable(name, head);
    }
}

} // namespace

Source::Source(InputFile file) : file_(std::move(file)) {
    if (is_current_log(file_.head())) {
        return;
    }
    const auto codec = whole_file_codec(file_.head());
    if (!codec) {
        require_parser_text(file_.name(), file_.head());
        is_text_ = true;
        return;
    }
    RangeStream stored(file_);
    InflatingStream inflated(stored, *codec, file_.name());
    PeekedStream content(inflated, recognition_bytes);
    if (is_current_log(content.head())) {
        file_ = InputFile::spool(file_.name(), content);
        return;
    }
    require_parser_text(file_.name(), content.head());
    is_text_ = true;
    text_codec_ = codec;
}

Profile Source::read_profile(ModuleSet wanted) const {
    if (!is_text_) {
        return darshan::read_log(file_, wanted);
    }
    RangeStream stored(file_);
    if (!text_codec_) {
        return darshan::read_parser_text(stored, file_.name());
    }
    InflatingStream inflated(stored, *text_codec_, file_.name());
    return darshan::read_parser_text(inflated, file_.name());
}

} // namespace iosage
