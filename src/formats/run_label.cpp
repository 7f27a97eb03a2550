#include "formats/run_label.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/folders.h"
#include "base/text.h"

namespace iosage::formats {
namespace {

namespace fs = std::filesystem;

/// "3", "run3", "run_3".
std::optional<std::int64_t> run_number(std::string_view name) {
    name.remove_prefix(name.starts_with("run") ? 3 : 0);
    name.remove_prefix(name.starts_with('_') || name.starts_with('-') ? 1 : 0);
    return !name.empty() && is_digit(name[0]) ? parse_integer(name) : std::nullopt;
}

bool is_top(const fs::path& folder) {
    return folder.filename().empty() || folder.filename().native().ends_with("results");
}

} // namespace

std::string RunLabel::session() const {
    return fmt::format("{}{}{}{}", application, case_name.empty() ? "" : "_", case_name,
                       number ? fmt::format("_run{}", *number) : "");
}

std::string RunLabel::text() const {
    return fmt::format("{}{}{}{}", application, case_name.empty() ? "" : "/", case_name,
                       number ? fmt::format("/{}", *number) : "");
}

RunLabel label_of_run(const std::string& path) {
    std::error_code ignored;
    const fs::path own = (fs::absolute(path, ignored) / "").lexically_normal().parent_path();
    const bool is_own_folder = is_folder(own);
    const auto holds_one_kind = [](const fs::path& folder) {
        return folder.filename() == "tracer" || folder.filename() == "trace" || folder.filename() == "dstat" ||
               folder.filename() == "nvidia";
    };
    fs::path run = is_own_folder ? own : own.parent_path();
    run = holds_one_kind(run) && run_number(run.parent_path().filename().native()) ? run.parent_path() : run;
    std::string name = run.filename();
    const std::string stem =
        own.filename().native().substr(0, is_own_folder ? std::string::npos : own.filename().native().find('.'));
    if (!is_own_folder && !run_number(name) && run_number(stem)) {
        std::tie(run, name) = std::pair(own, stem);
    }
    const fs::path above = run.parent_path();
    if (const std::optional<std::int64_t> number = run_number(name); number && !above.filename().empty()) {
        const bool has_case = !is_top(above) && !is_top(above.parent_path()) &&
                              (is_digit(name[0]) || is_top(above.parent_path().parent_path()));
        return {(has_case ? above.parent_path() : above).filename(), has_case ? above.filename() : "", number};
    }
    if (const std::size_t at = stem.rfind("_run");
        at != std::string::npos && at > 0 && run_number(stem.substr(at + 1))) {
        return {stem.substr(0, at), "", run_number(stem.substr(at + 1))};
    }
    return {path == "-" || stem.empty() ? "trace" : stem, "", std::nullopt};
}

} // namespace iosage::formats
