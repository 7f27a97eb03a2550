#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/inflate.h"
#include "base/input_file.h"

/// How readers get at the files of an input.
namespace iosage::formats {

/// One of a trace's files. It is open only while it is read, as there may be thousands, unless it was open already:
/// a pipe cannot be opened twice.
struct LazyFile {
    explicit LazyFile(std::string own_path) : path(std::move(own_path)) {}
    explicit LazyFile(InputFile file) : path(file.name()), kept(std::make_shared<InputFile>(std::move(file))) {}

    [[nodiscard]] std::shared_ptr<const InputFile> open() const {
        return kept ? kept : std::make_shared<InputFile>(InputFile::open(path));
    }

    std::string path;
    std::shared_ptr<const InputFile> kept;
};

/// Empty unless a file that starts so is compressed as a whole.
std::optional<Codec> whole_file_codec(std::string_view head);

/// A file's content, inflated if it is compressed as a whole.
class UnpackingStream final : public Stream {
public:
    explicit UnpackingStream(const InputFile& file);

    std::size_t read(std::span<char> out) override { return inflated_ ? inflated_->read(out) : stored_.read(out); }

private:
    RangeStream stored_;
    std::optional<InflatingStream> inflated_;
};

/// The same content for a reader that seeks.
InputFile unpacked(InputFile file);

} // namespace iosage::formats
