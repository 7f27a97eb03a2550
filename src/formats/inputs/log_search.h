#pragma once

#include <optional>
#include <string>
#include <vector>

namespace iosage::formats {

struct LogQuery {
    /// The scheduler's id. Without one, the user's newest log is wanted.
    std::optional<std::string> job_id;
    /// With the newest log, also take the other logs of its job.
    bool whole_job = false;
    /// Search here, instead of where Darshan's variables and darshan-config point.
    std::optional<std::string> folder;
};

/// Searches the site's Darshan folder by file names. If there is no log, the Error says how to enable Darshan.
std::vector<std::string> find_logs(const LogQuery& query);

} // namespace iosage::formats
