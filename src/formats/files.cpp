#include "formats/files.h"

namespace iosage::formats {

std::optional<Codec> whole_file_codec(std::string_view head) {
    if (head.starts_with("\x1F\x8B")) {
        return Codec::gzip;
    }
    return head.starts_with("BZh") ? std::optional(Codec::bzip2) : std::nullopt;
}

UnpackingStream::UnpackingStream(const InputFile& file) : stored_(file) {
    if (const std::optional<Codec> codec = whole_file_codec(file.head())) {
        inflated_.emplace(stored_, *codec, file.name());
    }
}

InputFile unpacked(InputFile file) {
    if (!whole_file_codec(file.head())) {
        return file;
    }
    UnpackingStream content(file);
    return InputFile::spool(file.name(), content);
}

} // namespace iosage::formats
