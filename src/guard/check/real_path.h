#pragma once

#include <span>

#include "guard/check/system.h"

namespace iosage::guard {

/// The process whose call is looked at.
struct Caller {
    const Policy& policy;
    /// Its folder in /proc.
    std::string_view folder = "/proc/thread-self";
    /// The way from our root to its own; empty for ourselves.
    std::string_view root{};
};

/// A path as the `at` calls take it. An empty one stands for the descriptor itself.
struct Place {
    int folder = AT_FDCWD;
    const char* path = "";
    /// A link at its end.
    bool follows = true;
};

/// Where a path leads. It opens nothing and allocates nothing, so that it can run at any point of any program.
class RealPath {
public:
    RealPath(const Caller& caller, Place place, std::span<char> buffer);

    /// Why the way there fails, as the call itself would; ENAMETOOLONG if the buffer is too small.
    [[nodiscard]] int error() const { return error_; }
    /// A pipe, a socket or a file that has been removed.
    [[nodiscard]] bool is_nameless() const { return is_nameless_; }
    [[nodiscard]] bool exists() const { return status_.st_mode != 0; }
    [[nodiscard]] const struct stat& status() const { return status_; }

    /// As the caller sees it. It ends in a null byte.
    [[nodiscard]] std::string_view text() const { return {start_, static_cast<std::size_t>(end_ - start_)}; }
    /// As we can reach it.
    [[nodiscard]] const char* reachable() const { return is_within(text(), "/proc") ? start_ : buffer_; }

    /// Calls `use` with the reachable path of its folder.
    template <class Use> auto with_folder(const Use& use) const {
        return with_joined({{buffer_, static_cast<std::size_t>(start_ - buffer_) + text().rfind('/') + 1}}, use);
    }
    /// Goes to its folder. Returns false at the root.
    bool go_up();

private:
    bool start_at(int folder);
    bool append(std::string_view part);
    bool prepend_to_rest(std::string_view part);
    void step(bool follows_last);
    /// Returns false if it is no link.
    bool follow();

    const Caller& caller_;
    // The caller's root and the path so far grow from the buffer's start, and the rest lies at its end.
    char* buffer_;
    char* start_;
    char* end_;
    char* rest_;
    int links_ = 0;
    int error_ = 0;
    bool is_nameless_ = false;
    bool is_examined_ = false;
    struct stat status_{};
};

/// Calls `use` with a RealPath. Only a long one takes much of the stack, which may be small.
template <class Use> int with_real_path(const Caller& caller, Place place, const Use& use) {
    for (const std::size_t size : {std::size_t{512}, std::size_t{9000}}) {
        RealPath path(caller, place, {static_cast<char*>(alloca(size)), size});
        if (path.error() != ENAMETOOLONG) {
            return path.error() != 0 || path.is_nameless() ? path.error() : use(path);
        }
    }
    return ENAMETOOLONG;
}

} // namespace iosage::guard
