#pragma once

#include <filesystem>
#include <map>

namespace iosage::inline base {

/// Files below a folder that appear together on `commit`. Until then, and if that fails, the folder is as it was.
/// Other files in it stay. It is for one thread at a time.
class OutputFolder {
public:
    /// The folder need not exist. Throws if it cannot be made or written.
    explicit OutputFolder(const std::filesystem::path& path);
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    ~OutputFolder();

    /// Where to write the files that `folder` is to get, which is ours or lies below it.
    std::filesystem::path draft_of(const std::filesystem::path& folder);
    void commit();

private:
    const std::filesystem::path& draft_in(const std::filesystem::path& existing, const std::filesystem::path& name);
    void discard();

    /// By the existing folder that holds each. Folders may be links to other file systems, so one would not do.
    std::map<std::filesystem::path, std::filesystem::path> drafts_;
};

} // namespace iosage::inline base
