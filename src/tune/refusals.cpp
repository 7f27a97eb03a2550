#include "tune/refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "base/text.h"
#include "base/units.h"
#include "core/file_family.h"
#include "support/jobfiles/commands.h"

namespace iosage::tune {
namespace {

using guard::Refusal;
using sandbox::Refused;

constexpr std::size_t most_names = 6;

std::string list_paths(std::span<const std::string> paths) {
    const std::size_t shown = std::min(paths.size(), most_names);
    return join(paths.first(shown), ", ") +
           (shown == paths.size() ? "" : " and " + format_count(paths.size() - shown, "other"));
}

/// Names no more than the job has asked for: the files of one family, as in out/step_*.h5, and not their folder.
std::string option_for(std::span<const std::string> paths) {
    std::map<std::string, std::vector<std::string>> families;
    for (const std::string& path : paths) {
        const std::string_view name = base_name(path);
        const std::string folder = path.substr(0, path.size() - name.size());
        if (!std::ranges::binary_search(paths, std::filesystem::path(path).parent_path().native())) {
            families[folder + with_any_numbers(name)].push_back(path);
        }
    }
    std::vector<std::string> options;
    for (const auto& [pattern, members] : families) {
        const bool is_family = members.size() > 2 && base_name(pattern) != "*";
        for (const std::string& path : is_family ? std::vector{pattern} : members) {
            options.push_back("--disposable " + jobfiles::shell_quote(path));
        }
    }
    const std::size_t shown = std::min(options.size(), 2 * most_names);
    return join(std::span(options).first(shown), " ") + (shown < options.size() ? " and so on, or their folder" : "");
}

/// Fortran and SQLite open a file for reading alone once they may not write it. Where the library could not watch,
/// it has to be assumed that the program did so.
bool was_read_instead(const Refused& update, std::span<const Refused> refused) {
    const auto has = [&](Refusal kind) {
        return std::ranges::any_of(refused,
                                   [&](const Refused& one) { return one.kind == kind && one.detail == update.detail; });
    };
    return has(Refusal::read_instead) || !has(Refusal::watched);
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

Refusals weigh_refusals(std::span<const Refused> refused, bool has_succeeded) {
    std::vector<std::string> needed;
    std::vector<std::string> done_without;
    Refusals result;
    for (const Refused& one : refused) {
        if (one.kind == Refusal::unmarked) {
            return {fmt::format("could not make {}, as the guard had no room to note it", one.detail),
                    "free some space in /dev/shm and beside the job's folder"};
        }
        if (one.kind == Refusal::hard_link) {
            return {fmt::format(
                        "needs to change {}, which is disposable but has other hard links that would change with it",
                        one.detail),
                    "replace it with a copy of its own"};
        }
        if (one.kind == Refusal::program || (one.kind == Refusal::io_uring && !has_succeeded)) {
            return of_program(one);
        }
        if (one.kind == Refusal::io_uring) {
            result.warnings.push_back(fmt::format(
                "{0} ran without io_uring, which the guard cannot follow; --unguarded {0} allows it", one.program));
        } else if (one.kind == Refusal::hindrance) {
            result.help = fmt::format("{0} {1}; --unguarded {0} runs it as it is", one.program, one.detail);
        } else if (one.kind != Refusal::watched && one.kind != Refusal::read_instead) {
            const bool is_needed = one.kind == Refusal::change ||
                                   (one.kind == Refusal::update && !(has_succeeded && was_read_instead(one, refused)));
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
        result.warnings.push_back(fmt::format("the guard kept the job from changing {}, and it went on without that",
                                              list_paths(done_without)));
    } else if (!done_without.empty()) {
        result.help = fmt::format("the guard kept it from changing {}; if it must, add: {}", list_paths(done_without),
                                  option_for(done_without));
    }
    return result;
}

} // namespace iosage::tune
