#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace iosage::inline base {

struct KnowledgeFile {
    std::string source; ///< For messages.
    std::string content;
};

/// The files of knowledge/ as compiled in, except where a user's folder has a file of the same path.
class KnowledgeFiles {
public:
    KnowledgeFiles() = default;
    /// Throws if `folder` is neither empty nor a folder.
    explicit KnowledgeFiles(std::string folder);

    [[nodiscard]] std::optional<KnowledgeFile> find(std::string_view path) const;
    /// The sorted names, without ".toml", of the TOML files in a subfolder.
    [[nodiscard]] std::vector<std::string> list(std::string_view subfolder) const;
    /// The TOML file of that name in a subfolder, or else the file at that path.
    [[nodiscard]] KnowledgeFile named_or_path(std::string_view subfolder, const std::string& name) const;

private:
    std::string folder_;
};

} // namespace iosage::inline base
