#include "core/storage_profile.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/environment.h"
#include "base/input_file.h"
#include "base/limits.h"
#include "base/node.h"
#include "core/file_system.h"

namespace iosage::inline core {
namespace {

constexpr std::string_view profile_format = "iosage-storage-profile";

Spread read_spread(const Node& table) {
    const auto positive = [&](std::string_view key) { return table.at(key).number(1e-12, 1e15); };
    return {positive("median"), positive("lowest"), positive("highest"), table.at("rounds").integer(1, INT32_MAX)};
}

} // namespace

double StorageProfile::rate(bool writes, double processes_at_work) const {
    using enum StorageMeasure;
    const double of_one = (*this)[writes ? write_rate : read_rate].value_or(Spread()).median;
    const double of_all = (*this)[writes ? write_rate_of_all : read_rate_of_all].value_or(Spread()).median;
    return std::clamp(of_all, of_one, of_one * std::max(processes_at_work, 1.0));
}

void write_storage_profile(JsonWriter& json, const StorageProfile& profile) {
    json.field("format", profile_format).field("format_version", StorageProfile::format_version);
    json.field("mount", profile.mount).field("type", profile.type).field("kind", name_of(storage_kind(profile.type)));
    json.field("host", profile.host).field("time", profile.time);
    json.field("processes", profile.processes).field("nodes", profile.nodes).key("measures").begin_object();
    for (std::size_t index = 0; index < profile.measures.size(); ++index) {
        json.key(storage_measure_names[index]);
        if (const std::optional<Spread>& spread = profile.measures[index]) {
            json.begin_object(JsonWriter::Layout::one_line).field("median", spread->median);
            json.field("lowest", spread->lowest).field("highest", spread->highest).field("rounds", spread->rounds);
            json.end_object();
        } else {
            json.null();
        }
    }
    json.end_object().field("warnings", profile.warnings);
}

StorageProfile read_storage_profile(const std::string& path) {
    const Node root = parse_json(read_file(path), path);
    if (root.type() != Node::Type::table || root.text_or("format", "") != profile_format) {
        throw Error(ErrorKind::foreign, path, "this is no storage profile",
                    "make one with: iosage probe FOLDER -o profile.json");
    }
    if (const auto version = root.at("format_version").integer(1, INT32_MAX);
        version > StorageProfile::format_version) {
        throw Error(ErrorKind::unsupported, path,
                    fmt::format("the profile has format version {}, and this IOSage reads up to {}", version,
                                StorageProfile::format_version),
                    "use a newer IOSage");
    }
    StorageProfile profile{root.at("mount").text(),
                           root.at("type").text(),
                           root.at("host").text(),
                           root.at("time").number(),
                           root.at("processes").integer(1, limits::processes),
                           root.at("nodes").integer(1, limits::processes)};
    const Node& measures = root.at("measures");
    for (std::size_t index = 0; index < profile.measures.size(); ++index) {
        const std::string_view name = storage_measure_names[index];
        const bool is_needed = name == "read_rate" || name == "write_rate";
        if (const Node* spread = is_needed ? &measures.at(name) : measures.find(name);
            is_needed || (spread != nullptr && spread->type() != Node::Type::null)) {
            profile.measures[index] = read_spread(*spread);
        }
    }
    profile.warnings = root.texts_or_none("warnings");
    return profile;
}

std::string storage_profile_folder() {
    return cache_folder("storage");
}

} // namespace iosage::inline core
