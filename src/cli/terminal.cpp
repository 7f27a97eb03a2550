#include "cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "base/environment.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"

namespace iosage::cli {
namespace {

bool is_capable_terminal(int fd) {
    return ::isatty(fd) == 1 && environment_variable("TERM") != "dumb";
}

bool takes_colour(int fd) {
    return is_capable_terminal(fd) && !environment_variable("NO_COLOR");
}

/// There is nowhere left to report a failure to write a message.
void emit(std::string_view text) {
    static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

std::string label(std::string_view word, std::string_view colour) {
    return takes_colour(STDERR_FILENO) ? fmt::format("\x1b[1;{}m{}:\x1b[0m", colour, word) : fmt::format("{}:", word);
}

} // namespace

void print_error(const Error& error) {
    std::string text = fmt::format("{} {}\n", label("error", "31"), printable(error.what()));
    std::string lead = label("help", "36");
    for (const std::string_view line : split(error.help(), '\n')) {
        text += fmt::format("{} {}\n", std::exchange(lead, "     "), printable(line));
    }
    emit(text);
}

void print_warning(std::string_view subject, std::string_view text) {
    emit(fmt::format("{} {}{}{}\n", label("warning", "33"), printable(subject), subject.empty() ? "" : ": ",
                     printable(text)));
}

void print_warnings(std::string_view subject, std::span<const std::string> texts) {
    for (const std::string& text : texts) {
        print_warning(subject, text);
    }
}

void print_note(std::string_view text) {
    emit(printable(text) + '\n');
}

render::TextStyle style_for(const OutputFile& out) {
    constexpr std::size_t widest = 110;
    winsize size{};
    if (!out.is_terminal()) {
        return {};
    }
    const int terminal = ::isatty(STDOUT_FILENO) == 1 ? STDOUT_FILENO : STDERR_FILENO;
    const bool has_size = ::ioctl(terminal, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
    return {takes_colour(terminal), has_size ? std::min<std::size_t>(size.ws_col, widest) : widest};
}

ProgressBar::ProgressBar(std::string_view unit) : unit_(unit), enabled_(is_capable_terminal(STDERR_FILENO)) {}

void ProgressBar::update(std::size_t done, std::size_t total) {
    constexpr std::size_t width = 24;
    if (!enabled_ || Clock::now() - drawn_ < std::chrono::milliseconds(100)) {
        return;
    }
    drawn_ = Clock::now();
    const double elapsed = std::chrono::duration<double>(drawn_ - start_).count();
    const double left = elapsed * static_cast<double>(total - done) / static_cast<double>(done);
    emit(fmt::format("\r[{:<{}}] {} of {}, {} left\x1b[K", std::string(width * done / total, '#'), width,
                     format_count(done), format_count(total, unit_), format_seconds(left)));
    visible_ = true;
}

void ProgressBar::update(std::size_t done) {
    if (!enabled_ || Clock::now() - drawn_ < std::chrono::milliseconds(100)) {
        return;
    }
    drawn_ = Clock::now();
    const double rate = static_cast<double>(done) / std::chrono::duration<double>(drawn_ - start_).count();
    emit(fmt::format("\r{}, {} a second\x1b[K", format_count(done, unit_), format_count(rate)));
    visible_ = true;
}

void ProgressBar::clear() {
    if (std::exchange(visible_, false)) {
        emit("\r\x1b[K");
    }
}

} // namespace iosage::cli
