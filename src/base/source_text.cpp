#include "base/source_text.h"

#include <sys/stat.h>

#include <filesystem>

#include "base/error.h"
#include "base/glob.h"
#include "base/input_file.h"
#include "base/limits.h"
#include "base/text.h"

namespace iosage::inline base {
namespace {

constexpr std::size_t longest_source_line = 200;
/// Processes of one job start at different times, and each may have met another version of a file.
constexpr std::size_t most_source_files = 512;

} // namespace

bool is_source_code(const std::string& path) {
    std::error_code failure;
    const std::string extension = lower_case(std::filesystem::canonical(path, failure).extension().native());
    return is_among(extension, ".c .cc .cpp .cxx .h .hh .hpp .hxx .cu .cuh .hip .f .for .inc .rs .go .zig .py") ||
           matches_glob(".f##", extension);
}

std::string source_text(const std::string& path, double unchanged_since) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        static_cast<std::uint64_t>(status.st_size) > limits::job_file_bytes ||
        static_cast<double>(status.st_mtim.tv_sec) + static_cast<double>(status.st_mtim.tv_nsec) / 1e9 >
            unchanged_since) {
        return "";
    }
    try {
        return read_file(path);
    } catch (const Error&) {
        return "";
    }
}

bool is_installed_script(std::string_view path) {
    return !path.starts_with('/') || contains(path, "/site-packages/") || contains(path, "/dist-packages/") ||
           contains(path, "/lib/python3.") || contains(path, "/lib64/python3.");
}

std::string_view SourceTexts::line(const std::string& path, int number, double unchanged_since) {
    auto file = files_.find({path, unchanged_since});
    if (file == files_.end()) {
        if (files_.size() >= most_source_files) {
            files_.clear();
        }
        file = files_.try_emplace({path, unchanged_since}).first;
        const std::string text = source_text(path, unchanged_since);
        for (const std::string_view line : split(text, '\n')) {
            file->second.emplace_back(trim(line).substr(0, longest_source_line));
        }
    }
    return number >= 1 && number <= std::ssize(file->second) ? file->second[static_cast<std::size_t>(number - 1)]
                                                             : std::string_view();
}

} // namespace iosage::inline base
