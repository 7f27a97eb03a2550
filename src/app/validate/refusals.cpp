#include "app/validate/refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"
#include "detect/file_use.h"
#include "jobfiles/commands.h"

namespace iosage {
namespace {

using guard::Refusal;
using sandbox::Refused;

constexpr std::size_t most_names = 6;

/// Names the folders where the files are many.
std::string option_for(std::span<const std::string> paths) {
    std::set<std::string> named;
    for (const std::filesystem::path path : paths) {
        named.insert(paths.size() <= most_names || std::filesystem::is_directory(path) ? path : path.parent_path());
    }
    std::vector<std::string> options;
    std::string last;
    for (const std::string& path : named) {
        if (last.empty() || !lies_in(path, last)) {
            options.push_back("--disposable " + jobfiles::shell_quote(last = path));
        }
    }
    return join(std::span(options).first(std::min(options.size(), 2 * most_names)), " ");
}

/// Fortran and SQLite open a file for reading alone once they may not write it. Without a whole trace, it has to be
/// assumed that the job did so.
bool was_read(const std::string& path, const Profile* profile) {
    if (profile == nullptr || profile->is_cut_short) {
        return true;
    }
    const Activity activity = join_files(*profile);
    return std::ranges::any_of(activity.files, [&](const FileUse& file) {
        std::error_code gone;
        return file.amounts[Amount::bytes] > 0 && std::filesystem::equivalent(file.name, path, gone);
    });
}

Refusals of_program(const Refused& refused) {
    const std::string why = refused.kind == Refusal::io_uring
                                ? "it asks for io_uring, which can change files without a system call"
                                : refused.detail;
    return {fmt::format("runs {}, which cannot be kept from changing files outside the copy: {}", refused.program, why),
            fmt::format("if it changes nothing there that you need, add: --unguarded {}",
                        jobfiles::shell_quote(refused.program))};
}

} // namespace

std::string list_paths(std::span<const std::string> paths) {
    const std::size_t shown = std::min(paths.size(), most_names);
    return join(paths.first(shown), ", ") +
           (shown == paths.size() ? "" : " and " + format_count(paths.size() - shown, "other"));
}

Refusals weigh_refusals(std::span<const Refused> refused, bool has_succeeded, const Profile* profile) {
    std::vector<std::string> needed;
    std::vector<std::string> done_without;
    Refusals result;
    for (const Refused& one : refused) {
        if (one.kind == Refusal::unmarked) {
            return {fmt::format("could not make {}, as the guard had no room to note it", one.detail),
                    "free some space in /dev/shm and beside the job's folder"};
        }
        if (one.kind == Refusal::program || (one.kind == Refusal::io_uring && !has_succeeded)) {
            return of_program(one);
        }
        if (one.kind == Refusal::io_uring) {
            result.warnings.push_back(fmt::format(
                "{0} ran without io_uring, which the guard cannot follow; --unguarded {0} allows it", one.program));
        } else if (one.kind == Refusal::hindrance) {
            result.help = fmt::format("{0} {1}; --unguarded {0} runs it as it is", one.program, one.detail);
        } else {
            const bool is_needed = one.kind == Refusal::change ||
                                   (one.kind == Refusal::update && !(has_succeeded && was_read(one.detail, profile)));
            (is_needed ? needed : done_without).push_back(one.detail);
        }
    }
    needed.erase(std::unique(needed.begin(), needed.end()), needed.end());
    if (!needed.empty()) {
        const bool is_one = needed.size() == 1;
        return {fmt::format("needs to change what exists outside the copy of its folder: {}", list_paths(needed)),
                fmt::format("the guard has left {0} untouched. Have the job write to new files, or, if every run may "
                            "overwrite or remove {0}, add: {1}",
                            is_one ? "that" : "those", option_for(needed))};
    }
    if (!done_without.empty() && has_succeeded) {
        result.warnings.push_back(fmt::format("the job may only read {}, and succeeds without changing {}",
                                              list_paths(done_without), done_without.size() == 1 ? "it" : "them"));
    } else if (!done_without.empty()) {
        result.help = fmt::format("the guard kept it from changing {}; if it must, add: {}", list_paths(done_without),
                                  option_for(done_without));
    }
    return result;
}

} // namespace iosage
