#include "explore/aggregate/aggregate_cache.h"

#include <fmt/format.h>
#include <libdeflate.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/folders.h"
#include "base/hash.h"
#include "base/input_file.h"
#include "base/output_file.h"
#include "base/parts.h"
#include "explore/aggregate/archive.h"

namespace iosage::explore {

template <> struct archive::Fields<ResourceUse> {
    static auto of(auto& use) { return std::tie(use.name, use.unit, use.mean, use.most); }
};
// Of a diagnosis, what an exploration shows.
template <> struct archive::Fields<detect::Evidence> {
    static auto of(auto& evidence) { return std::tie(evidence.text); }
};
template <> struct archive::Fields<detect::DataSet> {
    static auto of(auto& set) { return std::tie(set.name); }
};
template <> struct archive::Fields<detect::Speedup> {
    static auto of(auto& speedup) { return std::tie(speedup.expected, speedup.lowest, speedup.highest); }
};
template <> struct archive::Fields<detect::Finding> {
    static auto of(auto& finding) {
        return std::tie(finding.id, finding.pattern, finding.title, finding.members, finding.evidence, finding.seconds,
                        finding.excess.metadata, finding.excess.data, finding.precedence, finding.saving_seconds,
                        finding.speedup, finding.symptom_of, finding.slow_ranks, finding.slow_nodes, finding.data_set,
                        finding.worth_changing);
    }
};
template <> struct archive::Fields<detect::BudgetLine> {
    static auto of(auto& line) { return std::tie(line.cause, line.seconds, line.is_finding, line.files); }
};
template <> struct archive::Fields<detect::Reference> {
    static auto of(auto& reference) {
        return std::tie(reference.source, reference.mount, reference.kind, reference.probe_time, reference.probe_host,
                        reference.is_probe_smaller, reference.bytes, reference.seconds, reference.reference_seconds);
    }
};
template <> struct archive::Fields<detect::RestOfRun> {
    static auto of(auto& rest) { return std::tie(rest.computing, rest.in_mpi, rest.waiting, rest.tracing); }
};
template <> struct archive::Fields<detect::CommandTime> {
    static auto of(auto& time) {
        return std::tie(time.command, time.place.file, time.place.line, time.runs, time.seconds);
    }
};
template <> struct archive::Fields<detect::Diagnosis> {
    static auto of(auto& value) {
        return std::tie(value.job.runtime_seconds, value.job.io_seconds, value.job.files, value.job.has_durations,
                        value.findings, value.references, value.budget.lines, value.budget.reference, value.verdict,
                        value.rest_of_run, value.commands);
    }
};
template <> struct archive::Fields<Aggregate> {
    static auto of(auto& value) {
        return std::tie(value.source, value.format, value.program, value.runtime_seconds, value.events, value.processes,
                        value.knows_order, value.knows_metadata, value.knows_durations, value.names, value.cells,
                        value.bin_width, value.fine_cells, value.fine_width, value.timeline.bin_seconds,
                        value.timeline.bins, value.timeline.has_seconds, value.timeline.processes,
                        value.timeline.process_bins, value.overlap, value.targets, value.resources, value.warnings,
                        value.diagnosis);
    }
};

namespace {

std::uint32_t checksum_of(std::string_view bytes) {
    return libdeflate_crc32(0, bytes.data(), bytes.size());
}

namespace fs = std::filesystem;

/// Home folders on clusters are small.
constexpr std::uintmax_t most_cached_bytes = 256 * MiB;
constexpr std::string_view extension = ".aggregate";

/// Empty for a pipe.
std::optional<std::string> identity_of(const std::string& path) {
    struct stat status{};
    if (path == "-" || ::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) {
        return std::nullopt;
    }
    return fmt::format("{}:{} {} {} {}.{} {}.{}\n", path.size(), path, status.st_ino, status.st_size,
                       status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

void remove_old_entries(const std::string& folder) {
    std::error_code ignored;
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    for (const FolderEntry& entry : list_folder(folder)) {
        if (entry.name().ends_with(extension)) {
            entries.emplace_back(fs::last_write_time(entry.path, ignored), entry.path);
        }
    }
    std::sort(entries.rbegin(), entries.rend());
    std::uintmax_t bytes = 0;
    for (const auto& [time, path] : entries) {
        const std::uintmax_t size = fs::file_size(path, ignored);
        bytes += ignored ? 0 : std::max<std::uintmax_t>(size, MiB);
        if (bytes > most_cached_bytes && path != entries[0].second) {
            fs::remove(path, ignored);
        }
    }
}

} // namespace

std::string aggregate_to_bytes(const Aggregate& aggregate) {
    archive::Writer writer;
    writer(aggregate_file_version, aggregate);
    writer(checksum_of(writer.bytes));
    return std::move(writer.bytes);
}

std::optional<Aggregate> aggregate_from_bytes(std::string_view bytes) {
    std::uint32_t version = 0;
    std::uint32_t checksum = 0;
    const std::string_view content = bytes.substr(0, bytes.size() - std::min(bytes.size(), sizeof checksum));
    archive::Reader{bytes.substr(content.size())}(checksum);
    archive::Reader reader{content};
    reader(version);
    if (version != aggregate_file_version || checksum != checksum_of(content)) {
        return std::nullopt;
    }
    Aggregate aggregate;
    reader(aggregate);
    return reader.is_sound ? std::optional(std::move(aggregate)) : std::nullopt;
}

CachedAggregate::CachedAggregate(std::string folder, const std::vector<std::string>& files, const Binning& binning,
                                 std::string_view judge_id)
    : folder_(std::move(folder)) {
    std::string key =
        fmt::format("{} {} {} {}\n", binning.width.value_or(0), binning.whole_calls, binning.most_cells, judge_id);
    std::vector<std::string> sources = files;
    // Another build may sum differently.
    sources.push_back(own_binary());
    for (const std::string& file : sources) {
        const auto identity = identity_of(file);
        if (!identity) {
            return;
        }
        key += *identity;
    }
    path_ = folder_.empty() || files.empty() ? "" : fmt::format("{}/{}{}", folder_, sha256(key), extension);
}

std::optional<Aggregate> CachedAggregate::load() const {
    struct stat status{};
    // The content is trusted once its checksum fits, so it must be the user's own.
    if (path_.empty() || ::lstat(path_.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_uid != ::geteuid()) {
        return std::nullopt;
    }
    try {
        return aggregate_from_bytes(read_file(path_));
    } catch (const Error&) {
        return std::nullopt;
    }
}

void CachedAggregate::store(const Aggregate& aggregate) const {
    if (path_.empty()) {
        return;
    }
    try {
        make_private_folders(folder_);
        write_file(path_, aggregate_to_bytes(aggregate), private_mode);
        remove_old_entries(folder_);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // A full or read-only home only makes the next query slower.
    }
}

} // namespace iosage::explore
