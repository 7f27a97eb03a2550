#pragma once

#include <string>
#include <string_view>

#include "base/descriptor.h"

namespace iosage::inline base {

/// Buffered output. A file appears only on `commit`, so a failure leaves the old one whole.
class OutputFile {
public:
    /// An empty path or "-" is standard output. Devices and pipes are written directly. An old file keeps
    /// its permissions, and a new one gets `mode` less the umask.
    explicit OutputFile(const std::string& path, unsigned mode = 0666);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    [[nodiscard]] bool is_terminal() const;
    /// For a child process that writes in our place.
    [[nodiscard]] int descriptor() const { return file_.get(); }
    void write(std::string_view bytes);
    void flush();
    /// Waits until the bytes are on disk, so that `commit` is safe even against a crash of the machine.
    void sync();
    void commit();

private:
    std::string name_;
    std::string target_;
    std::string draft_;
    Descriptor file_;
    std::string pending_;
};

/// Makes a folder and those above it, for the user alone. Failure shows when it is written to.
void make_private_folders(const std::string& folder);

void write_file(const std::string& path, std::string_view content, unsigned mode = 0666);

/// For a new file that holds what users' jobs did: it is for its owner alone. Give it as a `mode`, or to open.
inline constexpr unsigned private_mode = 0600;

/// Makes an empty file unless there is one, for a library that would make it with a wider mode.
/// Failure shows when it is written to.
void create_private_file(const std::string& path);

} // namespace iosage::inline base
