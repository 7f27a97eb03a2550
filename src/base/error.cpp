#include "base/error.h"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace iosage::inline base {
namespace {

std::string_view advice_for(int code) {
    switch (code) {
    case ENOENT:
    case ENOTDIR:
        return "check the path for typing errors";
    case EACCES:
    case EPERM:
        return "check the permissions of the file and its folders, or ask their owner for access";
    case ENOSPC:
    case EDQUOT:
        return "free some space, or write to another file system";
    case EFBIG:
        return "raise the limit on a file's size (ulimit -f), or write to another file system";
    case EISDIR:
        return "name a file, not a folder";
    case EROFS:
        return "write to another folder";
    default:
        return "check that the file system is available, and try again";
    }
}

} // namespace

Error::Error(ErrorKind kind, std::string_view subject, std::string_view cause, std::string_view help)
    : std::runtime_error(subject.empty() ? std::string(cause) : fmt::format("{}: {}", subject, cause)), kind_(kind),
      subject_(subject), cause_(cause), help_(help) {}

Error system_error(std::string_view path, std::string_view action, int code) {
    return {ErrorKind::io, path, fmt::format("cannot {}: {}", action, std::generic_category().message(code)),
            advice_for(code)};
}

Error usage_error(std::string_view cause, std::string_view help) {
    return {ErrorKind::usage, "", cause, help};
}

} // namespace iosage::inline base
