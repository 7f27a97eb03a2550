#include "workflow/observed/recorded_tasks.h"

#include <cmath>
#include <map>

#include "base/text.h"
#include "core/counters.h"
#include "detect/record_work.h"

namespace iosage::workflow {
namespace {

struct Timestamps {
    Module module;
    std::size_t read_start, read_end, write_start, write_end;
};

#define IOSAGE_TIMESTAMPS(name)                                                                                        \
    Timestamps {                                                                                                       \
        Module::name, name::F_READ_START_TIMESTAMP, name::F_READ_END_TIMESTAMP, name::F_WRITE_START_TIMESTAMP,         \
            name::F_WRITE_END_TIMESTAMP                                                                                \
    }
/// MPI-IO comes last, as it only fills in what the layers beneath it lack.
constexpr std::array layers{IOSAGE_TIMESTAMPS(posix), IOSAGE_TIMESTAMPS(stdio), IOSAGE_TIMESTAMPS(dfs),
                            IOSAGE_TIMESTAMPS(mpiio)};
#undef IOSAGE_TIMESTAMPS

FileAccess access_of(const Profile& profile, const Timestamps& layer, Record record) {
    const detect::RecordReading reading = detect::read_work(profile, layer.module, record);
    const detect::RecordWork& work = reading.work;
    const double start = profile.job.start_time.value_or(0);
    const auto span = [&](double bytes, std::size_t first, std::size_t last) {
        const double begin = record.seconds(first);
        return bytes > 0 ? TimeSpan{start + begin, start + std::max(begin, record.seconds(last))} : TimeSpan();
    };
    const double ranks = record.is_shared() ? static_cast<double>(profile.job.processes) : 1;
    const double seconds = std::max(reading.slowest.seconds, work.seconds / ranks);
    const double collective =
        work.collective_requests + (layer.module == Module::mpiio ? detect::possibly_collective_requests(record) : 0);
    return {.path = std::string(profile.names.find(record.id()).value_or("")),
            .worker = record.rank(),
            .workers = std::clamp(std::round(work.effective_ranks()), 1.0, ranks),
            .bytes_read = work.read.bytes,
            .bytes_written = work.written.bytes,
            .requests =
                layer.module == Module::stdio ? requests_of_stream(work.requests(), work.bytes()) : work.requests(),
            .metadata_calls = work.metadata_calls,
            .seconds = seconds,
            .metadata_seconds = work.seconds > 0 ? seconds * work.metadata_seconds / work.seconds : 0,
            .read_extent = work.read_extent,
            .write_extent = work.write_extent,
            .reading = span(work.read.bytes, layer.read_start, layer.read_end),
            .writing = span(work.written.bytes, layer.write_start, layer.write_end),
            .exists = work.opens > 0,
            .is_collective = collective * 2 > work.requests()};
}

} // namespace

ObservedTask task_of_log(const Profile& profile) {
    const Job& job = profile.job;
    ObservedTask observed{.command = std::string(trim(job.command)), .processes = static_cast<double>(job.processes)};
    observed.task = {.id = std::string(base_name(profile.source)),
                     .start = job.start_time,
                     .runtime = job.runtime_seconds,
                     .job_id = job.id ? std::to_string(*job.id) : "",
                     .log = profile.source};
    observed.clock_error = job.start_time && std::floor(*job.start_time) == *job.start_time ? 1 : 0;
    observed.lacks_records = profile.damaged.has_any({Module::posix, Module::stdio, Module::dfs});
    std::map<RecordId, std::size_t> beneath;
    for (const Timestamps& layer : layers) {
        for (const Record record : profile.table(layer.module)) {
            FileAccess access = access_of(profile, layer, record);
            const auto lower = layer.module == Module::mpiio ? beneath.find(record.id()) : beneath.end();
            if (lower != beneath.end()) {
                // One record of the file says it for all.
                observed.accesses[lower->second].is_collective |= access.is_collective;
            } else if (is_data_file(access.path) && !console_name(record.id())) {
                if (layer.module != Module::mpiio && access.bytes() > 0) {
                    beneath.try_emplace(record.id(), observed.accesses.size());
                }
                observed.accesses.push_back(std::move(access));
            }
        }
    }
    return observed;
}

} // namespace iosage::workflow
