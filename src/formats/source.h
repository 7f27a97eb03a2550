#pragma once

#include "formats/table.h"

namespace iosage::formats {

/// The log or trace of one job, in any format of the table.
class Source {
public:
    /// These throw an Error that says what the input is instead, if we cannot read it.
    explicit Source(InputFile file);
    /// A file, or the folder of one trace.
    static Source open(const std::string& path);
    /// The files of one trace. Others among them are left out.
    static Source open_parts(std::vector<std::string> paths, std::string name);

    /// The modules outside `wanted` may be left undecoded. A trace is summarised, on up to `threads` threads.
    [[nodiscard]] Profile read_profile(ModuleSet wanted, unsigned threads = 0) const;

    /// Each is null if this is another kind of input.
    [[nodiscard]] const InputFile* darshan_log() const {
        return file_ && format_->content == Content::log ? &*file_ : nullptr;
    }
    [[nodiscard]] const Trace* trace() const { return trace_.get(); }

private:
    Source(const InputFormat& format, std::unique_ptr<Trace> trace);
    void keep(std::unique_ptr<Trace> trace);

    const InputFormat* format_;
    std::optional<InputFile> file_;
    std::unique_ptr<Trace> trace_;
};

} // namespace iosage::formats
