#include "formats/darshan/log_reader.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/limits.h"
#include "formats/darshan/fixed_records.h"
#include "formats/darshan/header.h"
#include "formats/darshan/job_record.h"
#include "formats/darshan/plausibility.h"
#include "formats/darshan/variable_records.h"

namespace iosage::darshan {
namespace {

/// Far above the 4096 bytes that Darshan allows itself.
constexpr std::uint64_t largest_job_region = MiB;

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
        } else if (wanted.has(module) && module != Module::dxt_posix && module != Module::dxt_mpiio) {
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
