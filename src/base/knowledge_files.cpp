#include "base/knowledge_files.h"

#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "base/embedded.h"
#include "base/error.h"
#include "base/folders.h"
#include "base/input_file.h"
#include "base/text.h"

namespace iosage::inline base {

namespace fs = std::filesystem;

KnowledgeFiles::KnowledgeFiles(std::string folder) : folder_(std::move(folder)) {
    if (!folder_.empty() && !is_folder(folder_)) {
        throw Error(ErrorKind::not_found, folder_, "the knowledge folder does not exist",
                    "correct the knowledge setting, or remove it to use the built-in files");
    }
}

std::optional<KnowledgeFile> KnowledgeFiles::find(std::string_view path) const {
    if (!folder_.empty()) {
        const std::string own = fmt::format("{}/{}", folder_, path);
        if (is_file(own)) {
            return KnowledgeFile{own, read_file(own)};
        }
    }
    for (const EmbeddedFile& file : embedded_files()) {
        if (file.path == path) {
            return KnowledgeFile{fmt::format("built-in {}", path), std::string(file.content)};
        }
    }
    return std::nullopt;
}

std::vector<std::string> KnowledgeFiles::list(std::string_view subfolder) const {
    std::set<std::string> names;
    const auto add = [&](const fs::path& path) {
        if (path.extension() == ".toml") {
            names.insert(path.stem());
        }
    };
    for (const EmbeddedFile& file : embedded_files()) {
        if (file.path.starts_with(fmt::format("{}/", subfolder))) {
            add(file.path);
        }
    }
    if (!folder_.empty()) {
        for (const FolderEntry& entry : list_folder(fs::path(folder_) / subfolder)) {
            add(entry.path);
        }
    }
    return {names.begin(), names.end()};
}

KnowledgeFile KnowledgeFiles::named_or_path(std::string_view subfolder, const std::string& name) const {
    if (name.find_first_of("./") == std::string::npos) {
        if (auto file = find(fmt::format("{}/{}.toml", subfolder, name))) {
            return std::move(*file);
        }
        if (!path_exists(name)) {
            throw usage_error(fmt::format("\"{}\" is not among the {}", name, subfolder),
                              fmt::format("name a TOML file, or one of: {}", join(list(subfolder), ", ")));
        }
    }
    return {name, read_file(name)};
}

} // namespace iosage::inline base
