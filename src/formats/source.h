#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/inflate.h"
#include "base/input_file.h"
#include "core/profile.h"

namespace iosage::formats {

/// An input whose format has been recognised by its content.
class Source {
public:
    /// These throw an Error that says what the input is instead, if we cannot read it.
    explicit Source(InputFile file);
    /// A file, or the folder of one trace.
    static Source open(const std::string& path);
    /// The files of one trace, ours or DFTracer's.
    static Source open_parts(std::vector<std::string> paths, std::string name);

    /// The modules outside `wanted` may be left undecoded. A trace is summarised, on up to `threads` threads.
    [[nodiscard]] Profile read_profile(ModuleSet wanted, unsigned threads = 0) const;

    /// Each is null if this is another kind of input.
    [[nodiscard]] const InputFile* darshan_log() const { return file_ && !is_text_ ? &*file_ : nullptr; }
    [[nodiscard]] const Trace* trace() const { return trace_.get(); }

private:
    explicit Source(std::unique_ptr<Trace> trace) : trace_(std::move(trace)) {}

    std::optional<InputFile> file_;
    std::unique_ptr<Trace> trace_;
    bool is_text_ = false;
    std::optional<Codec> text_codec_;
};

bool has_log_name(std::string_view path);

/// Whether a file is a part of a trace, ours or DFTracer's: by its name, or else by its content.
bool is_trace_part(const std::string& path);

} // namespace iosage::formats
