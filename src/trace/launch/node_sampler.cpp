#include "trace/launch/node_sampler.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/folders.h"
#include "base/text.h"
#include "trace/launch/kernel_files.h"
#include "trace/preload/kernel.h"

namespace iosage::launch {
namespace {

using Words = std::vector<std::string_view>;

std::int64_t number_at(const Words& words, std::size_t index) {
    return index < words.size() ? parse_integer(words[index]).value_or(0) : 0;
}

/// Of lines that start with a name and a number.
Readings named_numbers(const std::string& path) {
    Readings numbers;
    const std::string text = read_kernel_file(path);
    for (const std::string_view line : split(text, '\n')) {
        if (const Words words = split_words(line); words.size() >= 2) {
            numbers.emplace(words[0], number_at(words, 1));
        }
    }
    return numbers;
}

void read_processors(const std::string& root, Readings& readings) {
    const std::string text = read_kernel_file(root + "/proc/stat");
    const Words ticks = split_words(std::string_view(text).substr(0, text.find('\n')));
    constexpr std::size_t idle = 4;
    constexpr std::size_t waiting = 5;
    constexpr std::size_t stolen = 8;
    for (std::size_t kind = 1; kind <= stolen && kind < ticks.size(); ++kind) {
        readings["cpu_all"] += number_at(ticks, kind);
        if (kind != idle) {
            readings[kind == waiting ? "cpu_waiting" : "cpu_busy"] += number_at(ticks, kind);
        }
    }
}

void read_memory(const std::string& root, Readings& readings) {
    if (Readings memory = named_numbers(root + "/proc/meminfo"); !memory.empty()) {
        readings["memory_used"] = (memory["MemTotal:"] - memory["MemAvailable:"]) * 1024;
        readings["memory_cached"] = (memory["Cached:"] + memory["Buffers:"]) * 1024;
    }
    if (Readings paging = named_numbers(root + "/proc/vmstat"); !paging.empty()) {
        readings["swapped_in"] = paging["pswpin"] * ::sysconf(_SC_PAGESIZE);
        readings["swapped_out"] = paging["pswpout"] * ::sysconf(_SC_PAGESIZE);
        readings["major_faults"] = paging["pgmajfault"];
    }
}

void read_disks(const std::string& root, Readings& readings) {
    constexpr std::int64_t sector = 512;
    for (const FolderEntry& disk : list_folder(root + "/sys/block")) {
        // RAID, LVM and loop devices would count their disks' traffic again.
        if (path_exists(disk.path + "/device")) {
            const std::string text = read_kernel_file(disk.path + "/stat");
            readings["disk_read"] += number_at(split_words(text), 2) * sector;
            readings["disk_written"] += number_at(split_words(text), 6) * sector;
        }
    }
}

void read_networks(const std::string& root, Readings& readings) {
    const std::string text = read_kernel_file(root + "/proc/net/dev");
    for (const std::string_view line : split(text, '\n')) {
        const std::size_t colon = line.find(':');
        const std::string_view name = trim(line.substr(0, colon));
        // A bond or a bridge counts its members' traffic.
        if (colon != std::string_view::npos && name != "lo" &&
            !path_exists(fmt::format("{}/sys/class/net/{}/master", root, name))) {
            const Words counters = split_words(line.substr(colon + 1));
            readings["network_received"] += number_at(counters, 0);
            readings["network_sent"] += number_at(counters, 8);
        }
    }
    for (const FolderEntry& adapter : list_folder(root + "/sys/class/infiniband")) {
        for (const FolderEntry& port : list_folder(adapter.path + "/ports")) {
            // These count in words of four bytes.
            const auto bytes = [&](const char* name) {
                return 4 * parse_integer(read_kernel_file(port.path + "/counters/" + name)).value_or(0);
            };
            readings["infiniband_received"] += bytes("port_rcv_data");
            readings["infiniband_sent"] += bytes("port_xmit_data");
        }
    }
}

/// A line for each GPU: its load in percent, and its memory in MiB. Either may be "[N/A]".
Readings parse_gpus(const std::string& answer) {
    Readings readings;
    std::int64_t loads = 0;
    for (const std::string_view line : split(answer, '\n')) {
        const Words cells = split(line, ',');
        if (cells.size() == 2 && parse_integer(cells[0])) {
            readings["gpu_percent"] += number_at(cells, 0);
            ++loads;
        }
        if (cells.size() == 2 && parse_integer(cells[1])) {
            readings["gpu_memory"] += number_at(cells, 1) << 20;
        }
    }
    if (loads > 0) {
        readings["gpu_percent"] /= loads;
    }
    return readings;
}

} // namespace

Readings read_node(const std::string& root) {
    Readings readings;
    read_processors(root, readings);
    read_memory(root, readings);
    read_disks(root, readings);
    read_networks(root, readings);
    return readings;
}

void GpuSampler::add_to(Readings& readings) {
    constexpr std::int64_t pause = 1'000'000'000;
    constexpr std::int64_t never = INT64_MAX;
    if (question_ && answer_ && question_->poll()) {
        newest_ = parse_gpus(answer_->text());
        next_time_ = newest_.empty() ? never : next_time_;
        question_.reset();
    }
    if (!question_ && trace::now() >= next_time_) {
        next_time_ = trace::now() + pause;
        try {
            question_.emplace(
                ProgramStart{{"nvidia-smi", "--query-gpu=utilization.gpu,memory.used", "--format=csv,noheader,nounits"},
                             {},
                             answer_.emplace().fd()});
        } catch (const Error&) {
            next_time_ = never;
        }
    }
    readings.insert(newest_.begin(), newest_.end());
}

void append_sample(trace::TraceFile& trace, const Readings& readings) {
    std::string fields;
    for (const auto& [key, value] : readings) {
        fields += fmt::format("{}={}{}", key, value, '\0');
    }
    trace.append_fields(iotrace::FrameKind::sample, 0, fields);
}

} // namespace iosage::launch
