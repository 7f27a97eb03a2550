#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace iosage::fuzz {

struct BundledFile {
    std::string path;
    std::string content;
};

/// Several files as one input, each below a line "==> PATH <==", as `tail -v -n +1` prints them.
/// An input without such a line is one file. Paths are made to stay below their folder.
std::vector<BundledFile> unbundle(std::string_view input);
std::string bundle(const std::vector<BundledFile>& files);

/// A temporary folder with those of the files that can be written.
class Unpacked {
public:
    explicit Unpacked(const std::vector<BundledFile>& files);
    Unpacked(const Unpacked&) = delete;
    Unpacked& operator=(const Unpacked&) = delete;
    ~Unpacked();

    [[nodiscard]] const std::string& folder() const { return folder_; }
    [[nodiscard]] const std::vector<std::string>& paths() const { return paths_; }

private:
    std::string folder_;
    std::vector<std::string> paths_;
};

} // namespace iosage::fuzz
