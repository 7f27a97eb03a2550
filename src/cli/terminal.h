#pragma once

#include <chrono>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/output_file.h"
#include "render/format.h"

namespace iosage::cli {

/// These write to standard error, with control characters escaped.
void print_error(const Error& error);
void print_warning(std::string_view subject, std::string_view text);
void print_warnings(std::string_view subject, std::span<const std::string> texts);
void print_note(std::string_view text);

render::TextStyle style_for(const OutputFile& out);

/// A bar on standard error, if that is a terminal and the work takes long enough to need one.
class ProgressBar {
public:
    explicit ProgressBar(std::string_view unit);
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { clear(); }

    void update(std::size_t done, std::size_t total);
    /// For work whose total is not known.
    void update(std::size_t done);
    /// Makes way for other output; the next update draws it again.
    void clear();

private:
    using Clock = std::chrono::steady_clock;

    std::string_view unit_;
    bool enabled_;
    bool visible_ = false;
    Clock::time_point start_ = Clock::now();
    Clock::time_point drawn_ = start_;
};

} // namespace iosage::cli
