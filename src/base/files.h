#pragma once

#include <string>

#include "base/descriptor.h"

namespace iosage::inline base {

/// Removes a file, a link, or a folder with all in it, even what is read-only. Failure is silent.
void remove_tree(const std::string& path);

/// A new folder that is removed at the end. It lies in the user's cache, which the nodes of a cluster share, or
/// failing that among the temporary files.
class ScratchFolder {
public:
    ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() { remove_tree(path_); }

    [[nodiscard]] const std::string& path() const { return path_; }

private:
    std::string path_;
};

/// Makes `cache_folder(name)`, or if that cannot be written a private one among the temporary files.
std::string usable_cache_folder(const std::string& name);

/// Throws now what writing this output would throw after the work. It leaves the path as it is.
void check_writable(const std::string& path);

bool is_executable(const std::string& path);

/// False only if another process holds the lock: some parallel file systems have no locks.
bool try_to_lock(const Descriptor& file);

/// An extended attribute; empty if there is none.
std::string attribute_of(const std::string& path, const char* name);

/// Gives a folder the default Lustre or CephFS striping of another, if that has one.
void copy_layout(const std::string& from, const std::string& to);

/// $TMPDIR, or /tmp.
std::string temporary_folder();

/// A new file there without a name, so that it goes with its descriptor, however the program ends.
Descriptor temporary_file();

} // namespace iosage::inline base
