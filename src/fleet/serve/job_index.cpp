#include "fleet/serve/job_index.h"

#include <algorithm>

#include "base/numbering.h"

namespace iosage::serve {

std::optional<std::uint32_t> JobIndex::find(std::string_view key) const {
    const auto found = std::ranges::lower_bound(jobs, key, {}, &Job::key_text);
    if (found == jobs.end() || found->key_text() != key) {
        return std::nullopt;
    }
    return static_cast<std::uint32_t>(found - jobs.begin());
}

JobIndex load_job_index(const fleet::Store& store, const fleet::Filter& filter, const fleet::Aliases& aliases) {
    enum { key, id, start_time, user, application, processes, bytes, throughput, recoverable };
    constexpr std::string_view columns = "key, job_id, start_time, user, application, processes, "
                                         "bytes_read + bytes_written, throughput, recoverable_seconds";
    JobIndex index;
    Numbering users;
    Numbering applications;
    for (auto rows = filter.select(store, columns); rows.next();) {
        const auto brief = [&](int column) { return static_cast<float>(rows.number(column)); };
        JobIndex::Job job{.id = rows.is_null(id) ? -1 : rows.integer(id),
                          .start_time = rows.number(start_time),
                          .user = users.number_of(rows.text(user)),
                          .application = applications.number_of(rows.text(application)),
                          .processes = brief(processes),
                          .bytes = brief(bytes),
                          .throughput = brief(throughput),
                          .recoverable_seconds = brief(recoverable)};
        rows.text(key).copy(job.key.data(), job.key.size());
        index.jobs.push_back(job);
    }
    for (const std::string& name : users.names()) {
        index.users.push_back(aliases.user(name));
    }
    for (const std::string& name : applications.names()) {
        index.applications.push_back(aliases.application(name));
    }
    return index;
}

} // namespace iosage::serve
