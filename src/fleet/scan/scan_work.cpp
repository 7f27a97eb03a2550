#include "fleet/scan/scan_work.h"

#include "base/input_guard.h"
#include "base/secrets.h"
#include "base/text.h"
#include "fleet/job_row.h"
#include "fleet/schema.h"
#include "formats/darshan/log_reader.h"

namespace iosage::fleet {
namespace {

using Kind = ScanOutcome::Kind;

std::optional<formats::Source> open_source(const ScanTask& task) {
    const auto open = [&] {
        return task.member ? InputFile::from_bytes(task.path, task.content) : InputFile::open(task.path);
    };
    if (!task.is_guess) {
        return formats::Source(open());
    }
    try {
        const SearchScope searching;
        InputFile file = open();
        const bool is_log = formats::recognise(file, {formats::Content::log}) != nullptr;
        return is_log ? std::optional(formats::Source(std::move(file))) : std::nullopt;
    } catch (const Error&) {
        // A folder may hold anything beside its logs.
        return std::nullopt;
    }
}

/// A key is a hash, of the command among other things. What is removed from that varies with the release and the
/// environment, and one job must have one key in every store.
void key_by_recorded_command(JobEntry& entry, Profile profile, const InputFile& log) {
    profile.job.command = darshan::read_log(log, {}).job.command;
    entry.job[column::key] = entry.details.at(0) = key_of(profile);
}

std::string take_text(sqlite::Value& value) {
    return std::move(std::get<std::string>(value));
}

} // namespace

ScanOutcome bad_log(const std::string& path, const Error& error) {
    constexpr std::array<const char*, 8> kinds{"io",      "foreign", "unsupported", "truncated",
                                               "invalid", "limit",   "not_found",   "usage"};
    return {Kind::bad,
            {path, {}, "", "", kinds.at(static_cast<std::size_t>(error.kind())), error.cause()},
            {},
            error.help()};
}

ScanOutcome scan_log(const ScanTask& task, const diagnose::Diagnoser& diagnoser, const std::string& model) {
    // Before reading, so that a log which changes meanwhile is read again next time.
    const std::optional<Stamp> stamp = task.member ? task.member : stamp_of_file(task.path);
    if (stamp && stamp == task.known) {
        return {Kind::unchanged};
    }
    try {
        const std::optional<formats::Source> source = open_source(task);
        if (!source) {
            return {Kind::no_log};
        }
        note_input(task.path);
        const Profile profile = source->read_profile(diagnosed_modules, 1);
        detect::JobView job = diagnoser.view(profile);
        JobEntry entry = describe_job(job, diagnoser.judge(job), model);
        if (source->darshan_log() != nullptr && contains(profile.job.command, removed_mark)) {
            key_by_recorded_command(entry, profile, *source->darshan_log());
        }
        std::string key = std::get<std::string>(entry.job[column::key]);
        const bool lacks_job_record =
            source->darshan_log() != nullptr && !profile.job.start_time && !profile.job.runtime_seconds;
        if (lacks_job_record) {
            entry.job[column::complete] = std::int64_t{0};
        }
        // Some releases of Darshan write short Lustre records, which hold no I/O.
        const bool is_damaged = lacks_job_record || std::ranges::any_of(detect::work_modules, [&](Module module) {
                                    return profile.damaged.has(module);
                                });
        ScanOutcome outcome{
            Kind::diagnosed, {task.path, stamp.value_or(Stamp()), model, std::move(key)}, std::move(entry)};
        if (is_damaged) {
            outcome.kind = Kind::damaged;
            outcome.log.error = profile.warnings.empty() ? "it is damaged" : profile.warnings[0];
            outcome.help = "copy it again; what is left of it counts until a whole copy is scanned";
        }
        return outcome;
    } catch (const Error& error) {
        return bad_log(task.path, error);
    } catch (const std::exception& error) {
        return bad_log(task.path,
                       {ErrorKind::limit, task.path, error.what(), "see what iosage diagnose says about it"});
    }
}

void pack(ScanTask task, std::string& bytes) {
    sqlite::Row row{std::move(task.path), std::int64_t{task.is_guess ? 1 : 0}, std::move(task.content)};
    for (const std::optional<Stamp>& stamp : {task.known, task.member}) {
        row.push_back(stamp ? sqlite::Value(stamp->size) : sqlite::Value());
        row.emplace_back(stamp ? stamp->modified : 0);
    }
    sqlite::pack(row, bytes);
}

ScanTask unpack_task(std::string_view& bytes) {
    sqlite::Row row = sqlite::unpack(bytes);
    const auto stamp_at = [&](std::size_t place) {
        const auto* size = std::get_if<std::int64_t>(&row.at(place));
        return size == nullptr ? std::nullopt : std::optional(Stamp{*size, std::get<std::int64_t>(row.at(place + 1))});
    };
    return {take_text(row.at(0)), std::get<std::int64_t>(row.at(1)) == 1, stamp_at(3), stamp_at(5),
            take_text(row.at(2))};
}

void pack(const ScanOutcome& outcome, std::string& bytes) {
    const LogEntry& log = outcome.log;
    sqlite::pack(sqlite::Row{static_cast<std::int64_t>(outcome.kind), log.path, log.stamp.size, log.stamp.modified,
                             log.model, log.job, log.error_kind, log.error, outcome.help},
                 bytes);
    sqlite::pack(outcome.job.job, bytes);
    sqlite::pack(outcome.job.details, bytes);
}

ScanOutcome unpack_outcome(std::string_view& bytes) {
    sqlite::Row row = sqlite::unpack(bytes);
    const auto number = [&](std::size_t place) { return std::get<std::int64_t>(row.at(place)); };
    const auto text = [&](std::size_t place) { return take_text(row.at(place)); };
    return {static_cast<Kind>(number(0)),
            {text(1), {number(2), number(3)}, text(4), text(5), text(6), text(7)},
            {sqlite::unpack(bytes), sqlite::unpack(bytes)},
            text(8)};
}

} // namespace iosage::fleet
