#include "trace/preload/name.h"

#include <algorithm>

#include "trace/preload/kernel.h"
#include "trace/preload/text.h"

namespace iosage::trace {

void Name::append(std::string_view part) {
    constexpr std::size_t kept = sizeof text_ / 3;
    for (const char c : part) {
        if (length_ == sizeof text_) {
            std::memset(text_ + kept - 3, '.', 3);
            std::memmove(text_ + kept, text_ + sizeof text_ - kept, kept);
            length_ = 2 * kept;
        }
        text_[length_++] = c;
    }
}

void Name::seal() {
    hash_ = hash_of(view()) | std::uint64_t{1} << 63U;
}

void Name::set(const Name* base, std::string_view path) {
    length_ = 0;
    bool is_free_of_links = base == nullptr;
    if (!path.starts_with('/') && base != nullptr) {
        append(base->view());
    } else if (!path.starts_with('/')) {
        length_ = static_cast<std::uint32_t>(std::max(1L, kernel(SYS_getcwd, &text_[0], sizeof text_)) - 1);
        append(length_ == 0 ? "/..." : "");
    }
    length_ = length_ == 1 ? 0 : length_;
    while (!path.empty()) {
        const std::string_view part(path.data(), std::min(path.size(), path.find('/')));
        path.remove_prefix(std::max<std::size_t>(part.size(), 1));
        // After a name that may be a link, ".." need not lead back.
        if (part == ".." && is_free_of_links) {
            const std::size_t slash = view().rfind('/');
            length_ = slash == std::string_view::npos ? 0 : static_cast<std::uint32_t>(slash);
        } else if (!part.empty() && part != ".") {
            append("/");
            append(part);
            is_free_of_links = false;
        }
    }
    append(length_ == 0 ? "/" : "");
    seal();
}

bool Name::set_to_open_file(int fd) {
    Text<40> link;
    link << "/proc/self/fd/" << fd;
    const long length = kernel(SYS_readlinkat, AT_FDCWD, link.c_str(), &text_[0], sizeof text_);
    length_ = static_cast<std::uint32_t>(std::max(0L, length));
    constexpr std::string_view deleted = " (deleted)";
    length_ -= view().ends_with(deleted) ? static_cast<std::uint32_t>(deleted.size()) : 0;
    seal();
    return length > 0;
}

void Name::set_to_folder_of(const Name& file, int process) {
    const std::string_view path = file.view();
    std::size_t end = 0;
    for (int depth = 0; depth < 3 && path.find('/', end + 1) != std::string_view::npos; ++depth) {
        end = path.find('/', end + 1);
    }
    length_ = 0;
    append({path.data(), end});
    append((Text<16>() << "/*-" << process).view());
    seal();
}

void Name::restore(std::string_view text, std::uint64_t hash) {
    hash_ = hash;
    length_ = static_cast<std::uint32_t>(text.size());
    std::memmove(text_, text.data(), text.size());
}

bool Name::is_on_storage() const {
    const auto is_below = [this](std::string_view folder) {
        return view().starts_with(folder) && (length_ == folder.size() || text_[folder.size()] == '/');
    };
    return view().starts_with('/') && !view().starts_with("/memfd:") && !is_below("/proc") && !is_below("/sys") &&
           (!is_below("/dev") || is_below("/dev/shm"));
}

} // namespace iosage::trace
