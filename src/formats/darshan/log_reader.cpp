#include "formats/darshan/log_reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/darshan/header.h"
#include "formats/darshan/plausibility.h"
#include "formats/darshan/records.h"

namespace iosage::darshan {
namespace {

/// Far above the 4096 bytes that Darshan allows itself.
constexpr std::uint64_t largest_job_region = MiB;

constexpr std::size_t metadata_bytes = 1024;

struct Instant {
    double seconds;
    double fraction;
};

Instant read_instant(ByteCursor& cursor, bool has_nanoseconds) {
    const auto seconds = static_cast<double>(cursor.i64());
    return {seconds, has_nanoseconds ? static_cast<double>(cursor.i64()) / 1e9 : 0};
}

/// Empty if the inflated region is too short to be a job record. The process count is as stored.
std::optional<Job> decode_job(std::string_view bytes, const Header& header) {
    if (bytes.size() < (header.is_long ? 56 : 40) + metadata_bytes) {
        return std::nullopt;
    }
    ByteCursor cursor(bytes, header.swapped);
    Job job;
    job.user_id = cursor.i64();
    const Instant start = read_instant(cursor, header.is_long);
    const Instant end = read_instant(cursor, header.is_long);
    job.start_time = start.seconds + start.fraction;
    if (end.seconds != 0) {
        job.end_time = end.seconds + end.fraction;
        // Times in whole seconds count both the first and the last second.
        job.runtime_seconds =
            (end.seconds - start.seconds) + (end.fraction - start.fraction) + (header.is_long ? 0 : 1);
    }
    job.processes = cursor.i64();
    job.id = cursor.i64();
    for (const std::string_view line : split(cursor.text(metadata_bytes), '\n')) {
        const std::size_t equals = line.find('=');
        if (equals != std::string_view::npos) {
            job.metadata.emplace_back(line.substr(0, equals), line.substr(equals + 1));
        }
    }
    const std::string_view text = cursor.text(cursor.left());
    const std::string_view command = text.substr(0, text.find('\n'));
    job.command = trim(command);
    job.mounts = MountTable(text.substr(command.size()));
    return job;
}

/// Returns false if the region ends within an entry.
bool decode_names(std::string_view bytes, const Header& header, NameTable& names) {
    constexpr std::size_t usual_entry_bytes = 48;
    names.reserve(bytes.size() / usual_entry_bytes + 1, bytes.size());
    const bool length_prefixed = header.format == "3.00";
    ByteCursor cursor(bytes, header.swapped);
    while (cursor.left() >= sizeof(RecordId) + (length_prefixed ? 4 : 1)) {
        const RecordId id = cursor.u64();
        const std::size_t length = length_prefixed ? cursor.u32() : cursor.rest().find('\0');
        if (length > cursor.left()) {
            return false;
        }
        names.add(id, cursor.bytes(length));
        cursor.bytes(length_prefixed ? 0 : 1);
    }
    return cursor.left() == 0;
}

struct Inflated {
    Buffer bytes;
    /// Why some of the region is missing; empty if none is.
    std::string damage;
};

class LogReader {
public:
    explicit LogReader(const InputFile& file) : file_(file), header_(read_header(file)) {}

    Profile read(ModuleSet wanted) && {
        profile_.source = file_.name();
        profile_.format_version = header_.format;
        profile_.common_sizes_are_valid = header_.format != "3.20";
        const bool job_is_intact = read_job();
        read_names();
        for (const ModuleRegion& entry : header_.modules) {
            read_module(entry, wanted);
        }
        if (!job_is_intact && profile_.names.size() == 0) {
            throw Error(ErrorKind::invalid, file_.name(),
                        "the log is damaged throughout: nothing after its header can be read",
                        "copy it again in binary mode; a transfer as text corrupts it");
        }
        check_plausibility(profile_, job_is_intact);
        return std::move(profile_);
    }

private:
    Inflated inflate(Region region) {
        Inflated result;
        if (region.length == 0) {
            return result;
        }
        if (!lies_within(region, file_)) {
            result.damage = "the header places them outside the file";
        } else if (region.length > limits::inflated_region_bytes) {
            result.damage = "they pass the size limit";
        } else if (!header_.codec) {
            result.bytes.append(file_.range(region.offset, region.length, stored_));
        } else {
            try {
                inflate_all(file_.range(region.offset, region.length, stored_), *header_.codec, file_.name(),
                            result.bytes);
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::io || error.kind() == ErrorKind::limit) {
                    throw;
                }
                result.damage = error.cause();
            }
        }
        return result;
    }

    bool read_job() {
        const Inflated region = inflate({header_.job.offset, std::min(header_.job.length, largest_job_region)});
        auto job = decode_job(region.bytes.view(), header_);
        if (!job) {
            profile_.warnings.emplace_back(
                "the job record is damaged, so the command, run time, process count and mounts are unknown");
            return false;
        }
        profile_.job = std::move(*job);
        if (profile_.job.mounts.has_damaged_line()) {
            profile_.warnings.emplace_back("the mount table is damaged, so some files' file system is unknown");
        }
        return true;
    }

    void read_names() {
        const Inflated region = inflate(header_.names);
        if (!decode_names(region.bytes.view(), header_, profile_.names) || !region.damage.empty()) {
            profile_.warnings.emplace_back("the name records are damaged, so some files are shown by their ids");
        }
    }

    void read_module(const ModuleRegion& entry, ModuleSet wanted) {
        if (!entry.module) {
            skip_module(entry);
            return;
        }
        const Module module = *entry.module;
        if (entry.partial) {
            profile_.partial.add(module);
        }
        if (entry.region.length == 0) {
            return;
        }
        profile_.present.add(module);
        if (entry.version == 0 || entry.version > newest_version(module)) {
            profile_.damaged.add(module);
            profile_.warnings.push_back(
                fmt::format("the {} records are skipped: their version is {}, and this IOSage reads 1 to {}",
                            entry.name, entry.version, newest_version(module)));
        } else if (wanted.has(module) && !dxt_modules.has(module)) {
            decode_module(module, entry);
        }
    }

    void skip_module(const ModuleRegion& entry) {
        if (entry.region.length == 0) {
            return;
        }
        profile_.skipped_modules.push_back(entry.name.empty() ? fmt::format("slot {}", entry.slot)
                                                              : std::string(entry.name));
        if (entry.name.empty()) {
            profile_.warnings.push_back(fmt::format("an unknown module (slot {}) is skipped", entry.slot));
        }
    }

    void decode_module(Module module, const ModuleRegion& entry) {
        Inflated region = inflate(entry.region);
        bool whole = true;
        if (module == Module::lustre) {
            whole = decode_layouts(region.bytes.view(), entry.version, header_.swapped, profile_.layouts);
        } else if (module == Module::heatmap) {
            whole = decode_heatmaps(region.bytes.view(), header_.swapped, profile_.heatmaps);
        } else {
            DecodedRecords decoded = decode_records(module, entry.version, header_.swapped, std::move(region.bytes));
            profile_.table(module) = std::move(decoded.table);
            whole = decoded.leftover_bytes == 0;
            if (decoded.mixed_records > 0) {
                profile_.warnings.push_back(fmt::format("{} left out, since Darshan 3.0 mixed stream calls into them",
                                                        format_count(decoded.mixed_records, "POSIX record")));
            }
        }
        if (!whole || !region.damage.empty()) {
            profile_.damaged.add(module);
            profile_.warnings.push_back(
                fmt::format("the {} records are damaged ({}); only those before the damage are used", entry.name,
                            region.damage.empty() ? "a record is cut short" : region.damage));
        }
    }

    const InputFile& file_;
    Header header_;
    Buffer stored_;
    Profile profile_;
};

} // namespace

Profile read_log(const InputFile& file, ModuleSet wanted) {
    return LogReader(file).read(wanted);
}

} // namespace iosage::darshan
