#include "advise/site.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "advise/remedy_file.h"
#include "base/glob.h"
#include "base/paths.h"
#include "base/text.h"
#include "base/units.h"

namespace iosage::advise {
namespace {

std::optional<double> count_at(const Node& table, std::string_view key) {
    const Node* value = table.find(key);
    return value == nullptr ? std::nullopt : std::optional(static_cast<double>(value->integer(1, INT32_MAX)));
}

std::optional<double> amount_at(const Node& table, std::string_view key, double unit) {
    const Node* value = table.find(key);
    return value == nullptr ? std::nullopt : std::optional(value->number(1e-3, 1e9) * unit);
}

SiteFileSystem read_file_system(const Node& item, const std::string& folder) {
    item.allow_keys(
        {"path", "type", "storage_targets", "stripe_count", "peak_mb_s", "network_mb_s", "latency_ms", "profile"});
    SiteFileSystem system{"",
                          lower_case(item.text_or("type", "")),
                          count_at(item, "storage_targets"),
                          count_at(item, "stripe_count"),
                          amount_at(item, "peak_mb_s", MiB),
                          amount_at(item, "network_mb_s", MiB),
                          amount_at(item, "latency_ms", 1e-3)};
    if (const Node* name = item.find("profile")) {
        const StorageProfile& profile =
            system.profile.emplace(read_storage_profile(std::filesystem::path(folder) / name->text()));
        system.path = item.text_or("path", profile.mount);
        system.bandwidth =
            system.bandwidth.value_or(std::max(profile.rate(false, INFINITY), profile.rate(true, INFINITY)));
        if (const auto& small = profile[StorageMeasure::small_read]; small && !system.latency_seconds) {
            system.latency_seconds = small->median;
        }
    } else {
        system.path = item.at("path").text();
    }
    if (system.path.size() > 1 && system.path.ends_with('/')) {
        system.path.pop_back();
    }
    return system;
}

void read_facts(const Node& table, const std::string& folder, Site& site) {
    table.allow_keys({"mpi", "ranks_per_node", "local_scratch", "ban", "llm_urls", "file_system"});
    site.mpi = lower_case(table.text_or("mpi", ""));
    if (!site.mpi.empty() && site.mpi != "mpich" && site.mpi != "cray" && site.mpi != "open-mpi") {
        throw table.at("mpi").error("this is not a known MPI",
                                    "use cray, open-mpi, or mpich (also for Intel MPI and MVAPICH)");
    }
    site.ranks_per_node = count_at(table, "ranks_per_node");
    site.local_scratch = table.text_or("local_scratch", "");
    for (const std::string& pattern : table.texts_or_none("ban")) {
        site.banned.push_back(lower_case(pattern));
    }
    if (const Node* urls = table.find("llm_urls")) {
        site.llm_urls = urls->texts();
    }
    for (const Node& item : table.items_or_none("file_system")) {
        site.file_systems.push_back(read_file_system(item, folder));
    }
}

} // namespace

const SiteFileSystem* Site::file_system_of(std::string_view path) const {
    const SiteFileSystem* best = nullptr;
    for (const SiteFileSystem& system : file_systems) {
        if (lies_in(path, system.path) && (best == nullptr || system.path.size() > best->path.size())) {
            best = &system;
        }
    }
    return best;
}

bool Site::bans(std::string_view name) const {
    return !banned.empty() && matches_any(banned, lower_case(name));
}

bool Site::bans(const Remedy& remedy) const {
    return bans(remedy.id) || std::ranges::any_of(remedy.change, [&](const Action& step) {
               return bans(step.key) ||
                      (step.kind == ActionKind::fio &&
                       std::ranges::any_of(step.options, [&](const std::string& alias) { return bans(alias); }));
           });
}

Site read_site(const Node& root, const std::string& folder) {
    Site site;
    site.own.title = "This site";
    site.own.level = Level::site;
    if (const Node* facts = root.find("site")) {
        read_facts(*facts, folder, site);
    }
    for (const Node& table : root.items_or_none("remedy")) {
        site.own.remedies.push_back(read_remedy(table, "the job script"));
    }
    return site;
}

} // namespace iosage::advise
