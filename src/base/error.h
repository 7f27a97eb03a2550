#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace iosage::inline base {

enum class ErrorKind {
    io,          ///< The system refused to open, read or write a file.
    foreign,     ///< The file is not in a format that we read.
    unsupported, ///< A known format in a version that we do not read.
    truncated,   ///< The file ends early, or was never finished.
    invalid,     ///< The content contradicts its format.
    limit,       ///< The content passes one of the bounds in limits.h.
    not_found,   ///< A search or a look-up by name found nothing.
    usage,       ///< The command line or a setting is wrong.
};

/// A failure that the user can act on: where it is, what caused it, and what to do next.
class Error : public std::runtime_error {
public:
    Error(ErrorKind kind, std::string_view subject, std::string_view cause, std::string_view help);

    [[nodiscard]] ErrorKind kind() const { return kind_; }
    [[nodiscard]] const std::string& subject() const { return subject_; }
    [[nodiscard]] const std::string& cause() const { return cause_; }
    [[nodiscard]] const std::string& help() const { return help_; }

private:
    ErrorKind kind_;
    std::string subject_;
    std::string cause_;
    std::string help_;
};

/// The error for a failed system call, with advice that fits `code` (an errno value).
Error system_error(std::string_view path, std::string_view action, int code);

Error usage_error(std::string_view cause, std::string_view help);

} // namespace iosage::inline base
