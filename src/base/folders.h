#pragma once

#include <dirent.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"

/// The one place where folders are listed.
namespace iosage::inline base {

/// These follow links, and are false on any failure.
bool path_exists(const std::string& path);
bool is_folder(const std::string& path);
/// A regular one, which can be looked into without waiting or using it up.
bool is_file(const std::string& path);

/// Its type is looked up only if the listing does not give it: on a parallel file system that is a call to a server.
struct FolderEntry {
    std::string path;
    unsigned char listed_type = DT_UNKNOWN;

    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] bool is_link() const;
    /// These follow a link.
    [[nodiscard]] bool is_file() const;
    [[nodiscard]] bool is_folder() const;
    /// A folder itself, and no link to one.
    [[nodiscard]] bool is_subfolder() const { return !is_link() && is_folder(); }
};

struct ListOptions {
    /// Those whose names start with a dot.
    bool skips_hidden = false;
    /// For a folder that cannot be listed to its end. Without it, such a folder just has fewer entries.
    std::function<void(const Error&)> on_error{};
};

/// For `on_error`.
[[noreturn]] void throw_error(const Error& error);

/// Lists a folder in portions, for one that may hold millions.
class FolderReader {
public:
    explicit FolderReader(std::string folder, ListOptions options = {});

    /// Up to so many more entries, sorted by name. Empty at the end.
    std::vector<FolderEntry> next(std::size_t most);

private:
    void report_failure() const;

    std::string folder_;
    ListOptions options_;
    std::unique_ptr<DIR, int (*)(DIR*)> stream_;
};

/// Sorted by name.
std::vector<FolderEntry> list_folder(const std::string& folder, const ListOptions& options = {});

/// The regular files directly in a folder that are not hidden, and links to such, sorted. None if it cannot be listed.
std::vector<std::string> files_in(const std::string& folder);

/// Shows `visit` each entry below a folder, depth first; it returns whether to enter a subfolder. A folder is listed
/// whole before that, so `visit` may remove entries. Links are never entered, since they can form a loop.
void walk_folder(const std::string& folder, const std::function<bool(const FolderEntry&)>& visit,
                 const ListOptions& options = {});

/// The regular files at any depth, and links to such, sorted by path.
std::vector<std::string> files_in_tree(const std::string& folder, const ListOptions& options = {});

} // namespace iosage::inline base
