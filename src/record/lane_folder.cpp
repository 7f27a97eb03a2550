#include "record/lane_folder.h"

#include <sys/stat.h>

#include <chrono>
#include <set>

#include "base/text.h"
#include "record/kernel_files.h"
#include "tracer/kernel.h"

namespace iosage::record {

using tracer::Lane;

void LaneFolder::Unmap::operator()(Lane* lane) const {
    ::munmap(lane, sizeof(Lane));
}

LaneFolder::LaneFolder(std::string path)
    : path_(std::move(path)), folder_(::open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)) {
    if (!tracer::is_own_folder(folder_.get())) {
        folder_ = Descriptor();
    }
}

bool LaneFolder::is_gone() const {
    struct stat status{};
    return ::fstat(folder_.get(), &status) != 0 || status.st_nlink == 0;
}

LaneFolder::MappedLane LaneFolder::map(const std::string& name) const {
    const Descriptor file(::openat(folder_.get(), name.c_str(), O_RDWR | O_CLOEXEC));
    struct stat status{};
    const bool is_lane = ::fstat(file.get(), &status) == 0 && status.st_size == sizeof(Lane);
    return MappedLane(is_lane ? static_cast<Lane*>(tracer::map_memory(sizeof(Lane), file.get())) : nullptr);
}

void LaneFolder::save() {
    if (is_gone()) {
        return;
    }
    std::map<std::string, MappedLane> kept;
    std::map<std::int64_t, tracer::TracePath> killed;
    std::set<std::int64_t> incomplete;
    for (const std::filesystem::path& path : entries_of(path_)) {
        const std::string name = path.filename();
        const std::int64_t process = parse_integer(name.substr(0, name.find('.'))).value_or(0);
        // Asked first, so that nothing can be added between the last save and the removal.
        const bool is_dead = !is_alive(process);
        MappedLane lane = lanes_[name] != nullptr ? std::move(lanes_[name]) : map(name);
        const bool is_saved = lane != nullptr && lane->save() == 0;
        if (!is_dead) {
            kept.emplace(name, std::move(lane));
            continue;
        }
        ::unlinkat(folder_.get(), name.c_str(), 0);
        if (is_saved && !lane->lacks_calls) {
            killed.emplace(process, lane->trace);
        } else if (lane != nullptr) {
            incomplete.insert(process);
        }
    }
    lanes_ = std::move(kept);
    std::erase_if(killed, [&](const auto& entry) { return incomplete.contains(entry.first); });
    for (const auto& [process, trace] : killed) {
        tracer::append_fields(trace.c_str(), iotrace::FrameKind::exit, static_cast<int>(process),
                              tracer::Text<16>().field("killed", 1).view());
    }
}

bool LaneFolder::try_to_remove() {
    return is_gone() || ::rmdir(path_.c_str()) == 0;
}

void salvage_abandoned_lanes() {
    // A new folder is empty for a moment.
    const auto settled = std::filesystem::file_time_type::clock::now() - std::chrono::minutes(1);
    const tracer::LanePath prefix = tracer::lane_folder_prefix();
    for (const std::filesystem::path& path : entries_of(std::filesystem::path(prefix.view()).parent_path())) {
        if (std::error_code ignored;
            path.native().starts_with(prefix.view()) && std::filesystem::last_write_time(path, ignored) < settled) {
            LaneFolder folder(path);
            folder.save();
            folder.try_to_remove();
        }
    }
}

} // namespace iosage::record
