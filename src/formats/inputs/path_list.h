#pragma once

#include "base/input_file.h"
#include "base/line_reader.h"

namespace iosage::formats {

/// A text with a path on each line. It may have a header, comments, blank lines and quotes.
class PathList {
public:
    explicit PathList(InputFile file) : file_(std::move(file)) {}

    /// Empty at the end.
    std::string next();

private:
    InputFile file_;
    RangeStream stream_{file_};
    LineReader lines_{stream_, file_.name()};
};

/// By its first lines.
bool looks_like_path_list(const InputFile& file);

} // namespace iosage::formats
