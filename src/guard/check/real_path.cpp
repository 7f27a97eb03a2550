#include "guard/check/real_path.h"

#include "trace/preload/text.h"

namespace iosage::guard {
namespace {

/// The kernel's own limit.
constexpr int most_links = 40;

/// Of the target of a link in /proc.
bool names_no_file(std::string_view target) {
    return !target.starts_with('/') || target.ends_with(" (deleted)");
}

} // namespace

RealPath::RealPath(const Caller& caller, Place place, std::span<char> buffer)
    : caller_(caller), buffer_(buffer.data()), start_(buffer_ + caller.root.copy(buffer_, caller.root.size())),
      end_(start_), rest_(&buffer.back()) {
    *end_ = *rest_ = '\0';
    std::string_view path = place.path;
    if (path.starts_with('/')) {
        // An own folder is named without links, and most paths lie in one.
        const std::string_view known = caller.policy.own_folder_of(path);
        path.remove_prefix(known.size());
        append(known);
    } else if (!start_at(place.folder)) {
        // A removed folder still has a way out by "..", which cannot be followed from here.
        error_ = is_nameless_ && !path.empty() ? ENOENT : error_;
        return;
    }
    prepend_to_rest(path);
    while (error_ == 0 && !is_nameless_ && *rest_ != '\0') {
        step(place.follows);
    }
    if (error_ == 0 && !is_nameless_ && !is_examined_ && (end_ > start_ || append("/"))) {
        error_ = examine(reachable(), status_);
    }
}

bool RealPath::start_at(int folder) {
    const auto room = static_cast<std::size_t>(rest_ - start_);
    long length = 0;
    if (folder == AT_FDCWD && caller_.root.empty()) {
        length = kernel(SYS_getcwd, start_, room);
        length -= length > 0 ? 1 : 0;
    } else {
        trace::Text<64> link;
        link << caller_.folder;
        folder == AT_FDCWD ? link << "/cwd" : link << "/fd/" << folder;
        length = kernel(SYS_readlinkat, AT_FDCWD, link.c_str(), start_, room);
        length = length == -ENOENT ? -EBADF : length;
    }
    if (length < 0 || static_cast<std::size_t>(length) >= room) {
        error_ = length < 0 && length != -ERANGE ? static_cast<int>(-length) : ENAMETOOLONG;
        return false;
    }
    end_ = start_ + length;
    is_nameless_ = names_no_file(text());
    end_ = text() == "/" ? start_ : end_;
    *end_ = '\0';
    return !is_nameless_;
}

bool RealPath::append(std::string_view part) {
    if (part.size() >= static_cast<std::size_t>(rest_ - end_)) {
        error_ = ENAMETOOLONG;
        return false;
    }
    std::memmove(end_, part.data(), part.size());
    *(end_ += part.size()) = '\0';
    return true;
}

bool RealPath::prepend_to_rest(std::string_view part) {
    if (part.size() >= static_cast<std::size_t>(rest_ - end_)) {
        error_ = ENAMETOOLONG;
        return false;
    }
    std::memmove(rest_ -= part.size(), part.data(), part.size());
    return true;
}

bool RealPath::go_up() {
    const std::size_t slash = text().rfind('/');
    *(end_ = start_ + (slash == std::string_view::npos ? 0 : slash)) = '\0';
    return end_ > start_;
}

void RealPath::step(bool follows_last) {
    rest_ += std::strspn(rest_, "/");
    const std::string_view name(rest_, std::strcspn(rest_, "/"));
    const char* after = name.data() + name.size();
    const bool is_last = after[std::strspn(after, "/")] == '\0';
    if (name.empty() || name == "." || name == "..") {
        is_examined_ = is_examined_ && name.empty();
        rest_ += name.size();
        static_cast<void>(name == ".." && go_up());
        return;
    }
    // The name stays in the rest until it has been copied.
    if (!append("/") || !append(name)) {
        return;
    }
    rest_ += name.size();
    if (!caller_.root.empty() && (text() == "/proc/self" || text() == "/proc/thread-self")) {
        end_ = start_;
        append(caller_.folder);
    }
    if (!is_last) {
        follow();
        return;
    }
    status_ = {};
    const int failure = examine(reachable(), status_);
    error_ = failure == ENOENT ? 0 : failure;
    const bool has_followed = S_ISLNK(status_.st_mode) && (follows_last || *rest_ == '/') && follow();
    is_examined_ = !has_followed;
}

bool RealPath::follow() {
    char* const target = end_ + 1;
    const long length = rest_ > target ? kernel(SYS_readlinkat, AT_FDCWD, reachable(), target, rest_ - target) : 0;
    if (length < 0) {
        error_ = length == -EINVAL ? 0 : static_cast<int>(-length);
        return false;
    }
    if (length >= rest_ - target || ++links_ > most_links) {
        error_ = links_ > most_links ? ELOOP : ENAMETOOLONG;
        return false;
    }
    const std::string_view link(target, static_cast<std::size_t>(length));
    // /proc/self is an ordinary link; those of a process's descriptors are not.
    is_nameless_ = is_within(text(), "/proc") && text().find("/fd/") != std::string_view::npos && names_no_file(link);
    prepend_to_rest(link);
    go_up();
    *(end_ = *rest_ == '/' ? start_ : end_) = '\0';
    return true;
}

} // namespace iosage::guard
