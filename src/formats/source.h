#pragma once

#include <optional>
#include <string>

#include "base/inflate.h"
#include "base/input_file.h"
#include "model/profile.h"

namespace iosage {

/// An input whose format has been recognised by its content.
class Source {
public:
    /// Throws an Error that says what the file is instead, if we cannot read it.
    explicit Source(InputFile file);
    static Source open(const std::string& path) { return Source(InputFile::open(path)); }

    /// The modules outside `wanted` may be left undecoded.
    [[nodiscard]] Profile read_profile(ModuleSet wanted) const;

    /// The binary Darshan log, or null if this is another kind of input.
    [[nodiscard]] const InputFile* darshan_log() const { return is_text_ ? nullptr : &file_; }

private:
    InputFile file_;
    bool is_text_ = false;
    std::optional<Codec> text_codec_;
};

} // namespace iosage
