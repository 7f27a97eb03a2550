#include "formats/inputs/path_list.h"

#include <filesystem>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "formats/table.h"

namespace iosage::formats {
namespace {

namespace fs = std::filesystem;

/// A line of a list without its quotes; empty for a comment. A relative path counts from the working folder, or if
/// it is not there, from the list's.
std::string path_in_list(std::string_view line, const std::string& list) {
    line = trim(line);
    if (line.size() > 1 && contains("\"'", line.substr(0, 1)) && line.back() == line.front()) {
        line = line.substr(1, line.size() - 2);
    }
    if (line.empty() || line.starts_with('#')) {
        return "";
    }
    std::string path(line);
    std::string beside = fs::path(list).parent_path() / line;
    return path.starts_with('/') || path_exists(path) || !path_exists(beside) ? path : beside;
}

} // namespace

std::string PathList::next() {
    while (const auto line = lines_.next()) {
        if (contains(*line, std::string_view("\0", 1))) {
            throw Error(ErrorKind::foreign, file_.name(), "it is not a list with a path on each line",
                        "use find without -print0");
        }
        std::string named = path_in_list(*line, file_.name());
        const bool is_header =
            lines_.line_number() == 1 && named.find_first_of("/.") == std::string::npos && !path_exists(named);
        if (!named.empty() && !is_header) {
            return named;
        }
    }
    return "";
}

bool looks_like_path_list(const InputFile& file) {
    try {
        RangeStream stream(file);
        LineReader lines(stream, file.name());
        // A header may come first.
        for (int seen = 0; seen < 2;) {
            const auto line = lines.next();
            const std::string path = path_in_list(line.value_or(""), file.name());
            if (!line || has_log_name(path) || path_exists(path)) {
                return line ? !contains(path, std::string_view("\0", 1)) : false;
            }
            seen += path.empty() ? 0 : 1;
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // It is not even text.
    }
    return false;
}

} // namespace iosage::formats
