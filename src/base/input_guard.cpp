#include "base/input_guard.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/paths.h"

namespace iosage::inline base {
namespace {

namespace fs = std::filesystem;
using FileId = std::pair<dev_t, ino_t>;

struct Files {
    std::mutex mutex;
    std::set<FileId> outputs;
    /// Which files a folder will get is not known beforehand, so all inputs are then remembered.
    bool has_output_folder = false;
    std::set<FileId> inputs;
};

/// Most commands replace no file, and then pay nothing.
std::atomic<bool> is_guarding = false;
thread_local int searches = 0;

Files& files() {
    static Files all;
    return all;
}

bool is_stream(const std::string& path) {
    return path.empty() || path == "-" || path == "/dev/stdout" || path == "/dev/stderr";
}

} // namespace

void guard_output(const std::string& path) {
    struct stat status{};
    if (is_stream(path) || ::stat(path.c_str(), &status) != 0) {
        return;
    }
    const std::scoped_lock lock(files().mutex);
    files().outputs.emplace(status.st_dev, status.st_ino);
    files().has_output_folder = files().has_output_folder || S_ISDIR(status.st_mode);
    is_guarding = true;
}

void note_input(const std::string& path) {
    struct stat status{};
    if (is_guarding && (path == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(path.c_str(), &status)) == 0) {
        note_input(status);
    }
}

void note_input(const struct stat& status) {
    if (!is_guarding || searches > 0 || !S_ISREG(status.st_mode)) {
        return;
    }
    const FileId id{status.st_dev, status.st_ino};
    const std::scoped_lock lock(files().mutex);
    if (files().has_output_folder || files().outputs.contains(id)) {
        files().inputs.insert(id);
    }
}

bool is_input(const std::string& path) {
    struct stat status{};
    if (!is_guarding || is_stream(path) || ::stat(path.c_str(), &status) != 0) {
        return false;
    }
    const std::scoped_lock lock(files().mutex);
    return files().inputs.contains({status.st_dev, status.st_ino});
}

Error replaces_input(const std::string& path) {
    return usage_error(fmt::format("writing to {} would destroy an input", path), "name another output file");
}

void refuse_to_replace_input(const std::string& path) {
    if (is_input(path)) {
        throw replaces_input(path);
    }
}

SearchScope::SearchScope() {
    ++searches;
}

SearchScope::~SearchScope() {
    --searches;
}

bool is_same_place(const std::string& one, const std::string& other) {
    if (is_stream(one) || is_stream(other)) {
        return one == other;
    }
    std::error_code ignored;
    const auto place = [&](const std::string& path) {
        const fs::path whole = fs::absolute(behind_links(path), ignored);
        const fs::path real = fs::weakly_canonical(whole, ignored);
        return real.empty() ? whole : real;
    };
    return fs::equivalent(one, other, ignored) || place(one) == place(other);
}

std::string unused_name_beside(const std::string& path) {
    const fs::path taken = path;
    for (int number = 2;; ++number) {
        const fs::path name =
            taken.parent_path() / fmt::format("{}.{}{}", taken.stem().native(), number, taken.extension().native());
        if (std::error_code ignored; !fs::exists(fs::symlink_status(name, ignored))) {
            return name;
        }
    }
}

} // namespace iosage::inline base
