#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/input_file.h"

namespace iosage::dftracer {

/// A trace's files: paths that are opened as they are needed, or one input that is open already.
class TraceFiles {
public:
    explicit TraceFiles(std::vector<std::string> paths) : names_(std::move(paths)) {}
    explicit TraceFiles(InputFile file) : names_{file.name()}, open_file_(std::move(file)) {}

    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    /// Returns `read(file)`.
    template <class Read> auto with_file(std::size_t index, Read read) const {
        const std::string& name = names_.at(index);
        return open_file_ ? read(*open_file_) : read(InputFile::open(name));
    }

private:
    std::vector<std::string> names_;
    std::optional<InputFile> open_file_;
};

} // namespace iosage::dftracer
