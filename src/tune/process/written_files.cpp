#include "tune/process/written_files.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <libdeflate.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/folders.h"
#include "base/glob.h"
#include "base/paths.h"
#include "base/stop_signals.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::process {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> expand(const std::string& pattern, const std::string& folder) {
    if (path_exists(fs::path(folder) / pattern)) {
        return {fs::path(folder) / pattern};
    }
    const std::vector<std::string> paths = expand_glob(fs::path(escape_glob(folder, "*?[\\{")) / pattern);
    return {paths.begin(), paths.end()};
}

void extend(Content& content, std::string_view bytes) {
    content.is_compiled =
        content.size > 0 ? content.is_compiled : bytes.starts_with("\177ELF") || bytes.starts_with("!<arch>\n");
    content.head = content.size > 0 ? content.head : bytes.substr(0, 15);
    content.size += std::ssize(bytes);
    content.crc = libdeflate_crc32(content.crc, bytes.data(), bytes.size());
    content.is_text = content.is_text && bytes.find('\0') == std::string_view::npos;
}

/// A file that is written again within one tick of the file system's clock would look unchanged.
void wait_for_clock_tick(std::int64_t changed) {
    constexpr std::int64_t second = 1'000'000'000;
    const std::int64_t tick = changed % second == 0 ? second + second / 50 : second / 50;
    timespec now{};
    static_cast<void>(::clock_gettime(CLOCK_REALTIME, &now));
    const std::int64_t age = FileStamp::nanoseconds(now) - changed;
    std::this_thread::sleep_for(std::chrono::nanoseconds(std::clamp<std::int64_t>(tick - age, 0, tick)));
}

} // namespace

Content content_of(const std::string& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file.is_open()) {
        throw system_error(path, "open", errno);
    }
    static thread_local std::vector<char> block(MiB);
    Content content;
    for (ssize_t length = 0; (length = ::read(file.get(), block.data(), block.size())) != 0;) {
        if (length < 0) {
            throw system_error(path, "read", errno);
        }
        extend(content, {block.data(), static_cast<std::size_t>(length)});
        stop_if_asked();
    }
    return content;
}

Content content_of_text(std::string_view text) {
    Content content;
    extend(content, text);
    return content;
}

std::string checksum_of(const std::string& path) {
    const Content content = content_of(path);
    return fmt::format("{}, CRC {:08x}", format_count(content.size, "byte"), content.crc);
}

WrittenFiles::WrittenFiles(std::vector<std::string> patterns, std::string folder)
    : patterns_(std::move(patterns)), folder_(std::move(folder)) {
    for (const std::string& pattern : patterns_) {
        before_.merge(matches(pattern));
    }
    const auto newest = std::ranges::max_element(before_, {}, [](const auto& file) { return file.second.changed; });
    if (newest != before_.end()) {
        wait_for_clock_tick(newest->second.changed);
    }
}

std::map<std::string, FileStamp> WrittenFiles::matches(const std::string& pattern) const {
    std::map<std::string, FileStamp> files;
    const auto add = [&](const fs::path& path) {
        if (struct stat status{}; ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)) {
            files.emplace(path, FileStamp(status));
        }
    };
    for (const fs::path& path : expand(pattern, folder_)) {
        add(path);
        std::ranges::for_each(files_in_tree(path), add);
    }
    return files;
}

std::vector<WrittenFiles::Change> WrittenFiles::changes(const std::vector<std::string>& more) const {
    std::map<std::string, FileStamp> now;
    for (const std::vector<std::string>* patterns : {&patterns_, &more}) {
        for (const std::string& pattern : *patterns) {
            now.merge(matches(pattern));
        }
    }
    std::vector<Change> changes;
    for (const auto& [path, stamp] : now) {
        // A new hard link moves the other time of a file.
        if (const auto old = before_.find(path); old == before_.end() || !old->second.has_content_of(stamp)) {
            changes.push_back({path, old != before_.end()});
        }
    }
    for (const auto& [path, stamp] : before_) {
        if (!now.contains(path)) {
            changes.push_back({path, true, true});
        }
    }
    return changes;
}

WrittenFiles::Result WrittenFiles::collect(bool with_checksums) const {
    Result result;
    for (const std::string& pattern : patterns_) {
        bool is_written = false;
        for (const auto& [path, stamp] : matches(pattern)) {
            if (const auto old = before_.find(path); old == before_.end() || old->second != stamp) {
                const fs::path name =
                    lies_in(path, folder_) ? fs::path(path).lexically_relative(folder_) : fs::path(path);
                result.files[name.lexically_normal()] = with_checksums ? checksum_of(path) : "";
                is_written = true;
            }
        }
        if (!is_written) {
            result.unwritten.push_back(pattern);
        }
    }
    return result;
}

} // namespace iosage::process
