#include "advise/actions/fio_work.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "base/units.h"

namespace iosage::advise {
namespace {

using jobfiles::FioJob;
using jobfiles::FioOption;
using Count = std::optional<std::uint64_t>;

constexpr std::uint64_t page = 4 * KiB;

/// fio has hundreds of options, and many of them count in blocks. Only those that are known not to are let through.
bool is_understood(const FioOption& option) {
    constexpr std::string_view engines = "psync sync vsync pvsync pvsync2 libaio io_uring posixaio mmap";
    constexpr std::string_view names =
        "name description wait_for stonewall new_group group_reporting thread numjobs loops startdelay runtime "
        "rw bs bsrange bssplit size filesize io_size offset offset_increment nrfiles openfiles "
        "filename filename_format unique_filename directory lockfile unlink overwrite fallocate allow_file_create "
        "create_serialize create_fsync create_on_open direct buffered invalidate fadvise_hint sync fsync fdatasync "
        "end_fsync fsync_on_close iodepth iodepth_batch iodepth_batch_submit iodepth_batch_complete iodepth_low "
        "randrepeat allrandrepeat randseed buffer_pattern zero_buffers rwmixread rwmixwrite "
        "nice prio prioclass cpumask cpus_allowed cpus_allowed_policy numa_cpu_nodes numa_mem_policy "
        "write_iolog write_bw_log write_lat_log write_iops_log per_job_logs log_avg_msec stats disk_util clocksource "
        "gtod_reduce disable_lat disable_clat disable_slat disable_bw clat_percentiles lat_percentiles "
        "percentile_list unified_rw_reporting significant_figures";
    constexpr std::string_view harmless_when_off = "time_based norandommap verify do_verify ramp_time file_append";
    return is_among(option.name, names) || (is_among(option.name, harmless_when_off) && option.value == "0") ||
           (option.name == "ioengine" && is_among(option.value, engines));
}

/// To fio, "1m" and "1mb" are 1024 * 1024, and "1mib" is a million.
Count size_of(std::string_view text) {
    const std::string spelled = lower_case(trim(text));
    const std::size_t digits = std::min(spelled.find_first_not_of("0123456789"), spelled.size());
    Count size = parse_unsigned(spelled.substr(0, digits));
    const std::string unit = spelled.substr(digits);
    if (!size || unit.empty()) {
        return size;
    }
    const std::size_t power = std::string_view("kmgt").find(unit[0]);
    const std::string rest = unit.substr(1);
    if (power == std::string_view::npos || (!rest.empty() && rest != "b" && rest != "i" && rest != "ib")) {
        return std::nullopt;
    }
    for (std::size_t step = 0; step <= power; ++step) {
        if (*size > UINT64_MAX / KiB) {
            return std::nullopt;
        }
        *size *= rest.starts_with('i') ? 1000 : KiB;
    }
    return size;
}

Count size_or(const FioJob& job, std::string_view name, std::uint64_t usual) {
    const FioOption* option = job.find(name);
    return option == nullptr ? usual : size_of(option->value);
}

/// The sizes in "4k", "4k-8k" or "4k/50:64k/50". Commas separate the values for reads, writes and trims.
std::vector<std::uint64_t> block_sizes(const FioOption& option, bool writes) {
    const std::vector<std::string_view> directions = split(option.value, ',');
    std::string list(directions[writes && directions.size() > 1 ? 1 : 0]);
    std::ranges::replace(list, '-', ':');
    std::vector<std::uint64_t> sizes;
    for (const std::string_view item : split(list, ':')) {
        sizes.push_back(size_of(item.substr(0, item.find('/'))).value_or(0));
    }
    return sizes;
}

/// False unless each block is a multiple of the smallest.
bool read_blocks(const FioJob& job, FioWork& work) {
    const FioOption* range = job.find("bsrange");
    const FioOption* mix = job.find("bssplit");
    const FioOption* option = range != nullptr ? range : mix;
    option = option != nullptr ? option : job.find("bs");
    const std::vector<std::uint64_t> sizes =
        option == nullptr ? std::vector{page} : block_sizes(*option, work.pattern.ends_with("write"));
    work.smallest_block = std::ranges::min(sizes);
    work.largest_block = std::ranges::max(sizes);
    // In random order, fio skips and repeats blocks if the directions' sizes differ.
    const bool is_mixed = option != nullptr && work.pattern.starts_with("rand") && contains(option->value, ",") &&
                          std::ranges::any_of(split(option->value, ','), [&](std::string_view field) {
                              return !option->value.starts_with(std::string(field) + ',');
                          });
    return !is_mixed && (range == nullptr || mix == nullptr) && work.smallest_block > 0 &&
           std::ranges::all_of(sizes, [&](std::uint64_t size) { return size % work.smallest_block == 0; });
}

/// The pattern starts anew in each block.
bool pattern_divides(const FioOption& pattern, std::uint64_t block) {
    const std::string& text = pattern.value;
    const bool is_hex =
        text.starts_with("0x") && text.find_first_not_of("0123456789abcdefABCDEF", 2) == std::string::npos;
    const std::size_t bytes = is_hex ? (text.size() - 1) / 2 : text.size();
    return (is_hex || std::ranges::all_of(text, is_letter)) && bytes > 0 && block % bytes == 0;
}

/// A job that its time limit has cut short would get further with a change.
bool ends_in_time(const FioOption& limit, const Facts& facts) {
    const std::string_view text = limit.value;
    const bool has_unit = text.ends_with('s') || text.ends_with('m') || text.ends_with('h');
    const auto count = parse_unsigned(text.substr(0, text.size() - (has_unit ? 1 : 0)));
    const double unit = text.ends_with('h') ? 3600 : text.ends_with('m') ? 60 : 1;
    const auto taken = facts.job().profile().job.runtime_seconds;
    return count && (*count == 0 || (taken && *taken + 1 < static_cast<double>(*count) * unit));
}

/// Without a size, fio goes through the file as it finds it.
std::uint64_t logged_size(const FioJob& job, const Facts& facts) {
    const FioOption* name = job.find("filename");
    std::uint64_t size = 0;
    for (const detect::FileUse& file : facts.job().activity().files) {
        if (name != nullptr && base_name(file.name) == base_name(name->value) && file.size < 1e18) {
            size = std::gcd(size, static_cast<std::uint64_t>(file.size));
        }
    }
    return size;
}

/// False unless the job goes through all of its files, or through one of them in order.
bool read_unit(const FioJob& job, const Facts& facts, FioWork& work) {
    const FioOption* names = job.find("filename");
    const std::uint64_t named = names == nullptr ? 0 : split(names->value, ':').size();
    const Count files = size_or(job, "nrfiles", std::max<std::uint64_t>(named, 1));
    const Count total = size_or(job, "size", 0);
    const Count each = size_or(job, "filesize", 0);
    const Count limit = size_or(job, "io_size", 0);
    const Count offset = size_or(job, "offset", 0);
    const Count increment = size_or(job, "offset_increment", 0);
    if (!files || !total || !each || !limit || !offset || !increment || *files == 0 || *total % *files != 0 ||
        (named > 0 && named != *files) || (names != nullptr && contains(names->value, "\\"))) {
        return false;
    }
    const std::uint64_t share = *total / *files;
    std::uint64_t region = *each > 0 ? *each : share;
    region = region == 0 && *files == 1 ? logged_size(job, facts) : region;
    const std::uint64_t steps = std::gcd(std::gcd(*offset, *increment), std::gcd(*limit, share));
    work.unit = region == 0 ? 0 : std::gcd(region, steps);
    const bool is_one_run =
        *files == 1 && !work.pattern.starts_with("rand") && work.smallest_block == work.largest_block;
    const bool is_whole = (*limit == 0 && (share == 0 || share >= *each)) || (is_one_run && *limit <= region);
    return is_whole && std::gcd(region, steps) % work.smallest_block == 0;
}

std::string doubt_about(const FioJob& job, const Facts& facts, FioWork& work) {
    if (!is_among(work.pattern, "read write randread randwrite")) {
        return "has rw=" + work.pattern;
    }
    const bool has_regular_blocks = read_blocks(job, work);
    for (const FioOption& option : job.options) {
        if (!is_understood(option)) {
            return option.name == "include" ? fmt::format("includes {}, which was not supplied", option.value)
                                            : "sets " + option.name;
        }
    }
    // A second filename may add to the first.
    if (std::ranges::count(job.options, "filename", &FioOption::name) > 1) {
        return "sets filename more than once";
    }
    if (!has_regular_blocks) {
        return "has block sizes that are unknown or uneven";
    }
    if (const FioOption* limit = job.find("runtime"); limit != nullptr && !ends_in_time(*limit, facts)) {
        return "may run into its time limit";
    }
    if (const FioOption* text = job.find("buffer_pattern");
        text != nullptr && !pattern_divides(*text, work.smallest_block)) {
        return "has a buffer_pattern that depends on the blocks";
    }
    return read_unit(job, facts, work) ? "" : "has sizes that are unknown, or that cover only some of its blocks";
}

} // namespace

FioWork fio_work(const FioJob& job, const Facts& facts) {
    const FioOption* pattern = job.find("rw");
    FioWork work{.pattern = pattern == nullptr ? "read" : pattern->value};
    work.doubt = doubt_about(job, facts, work);
    return work;
}

std::vector<const FioOption*> block_options(const FioJob& job) {
    const FioOption* last = job.find("bs");
    std::vector<const FioOption*> options;
    for (const FioOption& option : job.options) {
        if (option.name == "bsrange" || option.name == "bssplit" || &option == last) {
            options.push_back(&option);
        }
    }
    return options;
}

std::uint64_t largest_fitting_block(const FioJob& job, const FioWork& work, std::uint64_t most) {
    // Each request in flight has a buffer.
    std::uint64_t room = GiB;
    for (const char* factor : {"iodepth", "numjobs"}) {
        room /= std::max<std::uint64_t>(size_or(job, factor, 1).value_or(1), 1);
    }
    most = std::min(most, room);
    if (most <= work.largest_block) {
        return 0;
    }
    const std::uint64_t aligned = std::lcm(work.smallest_block, page);
    const std::uint64_t step = work.unit % aligned == 0 ? aligned : work.smallest_block;
    // Bounds the search for a block size, whatever sizes the job file gives.
    constexpr std::uint64_t most_steps = 4096;
    for (std::uint64_t block = std::min(most / step, most_steps) * step; block > work.largest_block; block -= step) {
        if (work.unit % block == 0) {
            return block;
        }
    }
    return 0;
}

bool is_on(const FioJob& job, std::string_view option) {
    const FioOption* found = job.find(option);
    return found != nullptr && found->value != "0";
}

} // namespace iosage::advise
