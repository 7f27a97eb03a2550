#include "formats/inputs/log_search.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "base/child_process.h"
#include "base/environment.h"
#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "formats/table.h"

namespace iosage::formats {
namespace {

/// A job's steps can end on different days, and each day has its folder.
constexpr int days_a_job_spans = 7;

constexpr std::string_view how_to_enable =
    "Darshan writes a log only if it is loaded and the job exits normally. To enable it:\n"
    "  module load darshan                        # on many clusters it is named darshan-runtime\n"
    "  export LD_PRELOAD=/path/to/libdarshan.so   # unless the compiler wrappers link it in\n"
    "  export DARSHAN_ENABLE_NONMPI=1             # for programs that do not use MPI\n"
    "If the logs are elsewhere, name their folder with --log-dir or IOSAGE_LOG_DIR.";

/// Empty where Darshan is not installed.
std::string darshan_log_path() try {
    const CapturedOutput answer;
    const auto drop_messages = [] { ::dup2(::open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO); };
    ChildProcess({.words = {"darshan-config", "--log-path"}, .output = answer.fd(), .prepare = drop_messages}).wait();
    return answer.text();
} catch (const Error&) {
    return "";
}

/// What darshan-config prints: the site's folder, or the variables that name it.
std::vector<std::string> ask_darshan_config() {
    const std::string answer = darshan_log_path();
    std::vector<std::string> folders;
    for (const std::string_view entry : split(trim(answer), ',')) {
        const std::string text(trim(entry).substr(trim(entry).starts_with('$') ? 1 : 0));
        folders.push_back(text.starts_with('/') ? text : environment_variable(text).value_or(""));
    }
    return folders;
}

std::vector<std::string> site_folders() {
    std::vector<std::string> folders;
    for (const char* name :
         {"DARSHAN_LOGPATH", "DARSHAN_LOG_DIR_PATH", "DARSHAN_LOG_DIR", "DARSHAN_LOGDIR", "DARSHAN_LOGS"}) {
        folders.push_back(environment_variable(name).value_or(""));
    }
    for (std::string& folder : ask_darshan_config()) {
        folders.push_back(std::move(folder));
    }
    std::vector<std::string> distinct;
    for (const std::string& folder : folders) {
        if (!folder.empty() && std::ranges::find(distinct, folder) == distinct.end()) {
            distinct.push_back(folder);
        }
    }
    return distinct;
}

struct Visit {
    /// The logs directly in one folder.
    std::vector<std::string> logs;
    /// The folder is a day of Darshan's YEAR/MONTH/DAY tree, so those visited later are older.
    bool is_day = false;
};

/// Visits folders, numbered ones from the highest down, until `visit` returns false.
bool walk_newest_first(const std::string& folder, int numbered_levels, const std::function<bool(const Visit&)>& visit) {
    Visit here{{}, numbered_levels >= 3};
    std::vector<std::pair<std::int64_t, std::string>> below;
    for (FolderEntry& entry : list_folder(folder)) {
        if (has_log_name(entry.path)) {
            here.logs.push_back(std::move(entry.path));
        } else if (entry.is_subfolder()) {
            below.emplace_back(parse_integer(entry.name()).value_or(INT64_MAX), entry.path);
        }
    }
    std::sort(below.rbegin(), below.rend());
    return visit(here) && std::ranges::all_of(below, [&](const auto& next) {
               return walk_newest_first(next.second, next.first == INT64_MAX ? 0 : numbered_levels + 1, visit);
           });
}

/// Logs are named USER_PROGRAM_idJOB-PID_DATE..., without -PID in older releases.
std::string_view job_id_in(std::string_view path) {
    std::string_view name = base_name(path);
    for (auto at = name.rfind("_id"); at != std::string_view::npos; at = name.rfind("_id")) {
        const std::string_view rest = name.substr(at + 3);
        const std::size_t end = rest.find_first_not_of("0123456789");
        if (end != 0 && end != std::string_view::npos && contains("-_.", rest.substr(end, 1))) {
            return rest.substr(0, end);
        }
        name = name.substr(0, at);
    }
    return {};
}

std::vector<std::string> logs_of_job(const std::vector<std::string>& folders, std::string_view id) {
    std::vector<std::string> found;
    for (const std::string& folder : folders) {
        int days_since_first = 0;
        walk_newest_first(folder, 0, [&](const Visit& visit) {
            std::ranges::copy_if(visit.logs, std::back_inserter(found),
                                 [&](const std::string& log) { return job_id_in(log) == id; });
            days_since_first += visit.is_day && !found.empty() ? 1 : 0;
            return days_since_first <= days_a_job_spans;
        });
        if (!found.empty()) {
            break;
        }
    }
    std::ranges::sort(found);
    return found;
}

std::string user_name() {
    const passwd* account = ::getpwuid(::getuid());
    return environment_variable("USER").value_or(account != nullptr ? account->pw_name : "");
}

/// A shared folder holds everyone's logs by the thousand, so the name decides wherever it can. Only if no
/// log bears the user's name does the file's owner.
std::optional<std::string> newest_log(const std::vector<std::string>& folders, bool by_name) {
    const std::string prefix = user_name() + "_";
    std::optional<std::tuple<std::int64_t, std::int64_t, std::string>> newest;
    for (const std::string& folder : folders) {
        walk_newest_first(folder, 0, [&](const Visit& visit) {
            bool any = false;
            for (const std::string& log : visit.logs) {
                struct stat status{};
                if ((!by_name || base_name(log).starts_with(prefix)) && ::stat(log.c_str(), &status) == 0 &&
                    (by_name || status.st_uid == ::getuid())) {
                    newest = std::max(newest, decltype(newest)({status.st_mtim.tv_sec, status.st_mtim.tv_nsec, log}));
                    any = true;
                }
            }
            return !any || !visit.is_day;
        });
    }
    return newest ? std::optional(std::get<std::string>(*newest)) : std::nullopt;
}

} // namespace

std::vector<std::string> find_logs(const LogQuery& query) {
    // Schedulers add a step or a server to the number: 1234.0, 1234.polaris-pbs-01.
    const std::string id = query.job_id ? query.job_id->substr(0, query.job_id->find('.')) : "";
    if (query.job_id && !parse_unsigned(id)) {
        throw usage_error(fmt::format("\"{}\" is no job id", *query.job_id),
                          "give the scheduler's number; for a task of an array, the one that sacct shows as JobIDRaw");
    }
    const std::vector<std::string> folders = query.folder ? std::vector{*query.folder} : site_folders();
    if (folders.empty()) {
        throw Error(ErrorKind::not_found, "",
                    "no Darshan log folder is known: darshan-config is not on the path, and DARSHAN_LOGPATH is not set",
                    how_to_enable);
    }
    std::vector<std::string> logs;
    if (query.job_id) {
        logs = logs_of_job(folders, id);
    } else if (auto newest = newest_log(folders, true); newest || (newest = newest_log(folders, false))) {
        logs = query.whole_job && !job_id_in(*newest).empty() ? logs_of_job(folders, job_id_in(*newest))
                                                              : std::vector{*newest};
    }
    if (logs.empty()) {
        const std::string wanted = query.job_id ? "job " + id : "user " + user_name();
        throw Error(ErrorKind::not_found, join(folders, ", "),
                    is_folder(folders[0]) || folders.size() > 1 ? "no Darshan log of " + wanted
                                                                : "the Darshan log folder does not exist",
                    how_to_enable);
    }
    return logs;
}

} // namespace iosage::formats
