#include "explore/dimension.h"

#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <unordered_map>

#include "core/file_family.h"

namespace iosage::explore {
namespace {

/// Subjects that gather the entries of a table: files, threads or calls.
struct SubjectMap {
    std::vector<std::uint32_t> subject_of;
    std::vector<std::string> names;
};

template <class NameOf> SubjectMap gather_by_name(std::size_t entries, NameOf name_of_entry) {
    SubjectMap subject_map;
    std::unordered_map<std::string, std::uint32_t> numbers;
    for (std::size_t entry = 0; entry < entries; ++entry) {
        const auto [found, is_new] =
            numbers.try_emplace(std::string(name_of_entry(entry)), static_cast<std::uint32_t>(numbers.size()));
        if (is_new) {
            subject_map.names.push_back(found->first.empty() ? "(unknown)" : found->first);
        }
        subject_map.subject_of.push_back(found->second);
    }
    return subject_map;
}

std::string_view shown_path(const std::string& path) {
    return path.empty() ? unnamed_file : std::string_view(path);
}

SubjectMap gather_families(const std::vector<std::string>& files) {
    const auto member = [&](std::size_t file) { return FamilyMember{shown_path(files[file]), role_of(files[file])}; };
    Families families = group_files(files.size(), member, LoneNames::apart);
    std::vector<std::vector<std::string_view>> members(families.sizes.size());
    for (std::size_t file = 0; file < files.size(); ++file) {
        members[families.family_of[file]].push_back(shown_path(files[file]));
    }
    SubjectMap subject_map{std::move(families.family_of), {}};
    for (const std::vector<std::string_view>& paths : members) {
        if (const FileRole role = role_of(paths[0]); role == FileRole::data) {
            subject_map.names.push_back(common_pattern(paths));
        } else {
            subject_map.names.emplace_back(role == FileRole::software ? software_family_name
                                                                      : "(system files in /proc, /sys and /dev)");
        }
    }
    return subject_map;
}

template <class EntryOf> Dimension dimension_from(std::string_view name, SubjectMap subject_map, EntryOf entry_of) {
    const auto kept = std::make_shared<const SubjectMap>(std::move(subject_map));
    return {std::string(name), kept->names.size(),
            [kept, entry_of](const Cell& cell) { return kept->subject_of[entry_of(cell)]; },
            [kept](std::uint32_t subject) { return kept->names[subject]; }};
}

Dimension time_dimension(const Aggregate& aggregate) {
    std::uint32_t bins = 0;
    for (const Cell& cell : aggregate.cells) {
        bins = std::max(bins, cell.bin + 1);
    }
    const double width = to_seconds(aggregate.bin_width);
    const int decimals = aggregate.bin_width % nanoseconds_per_second == 0
                             ? 0
                             : std::max(2, 2 - static_cast<int>(std::ceil(std::log10(width))));
    return {"time", bins, [](const Cell& cell) { return cell.bin; },
            [=](std::uint32_t bin) {
                return fmt::format("{:.{}f} to {:.{}f} s", bin * width, decimals, (bin + 1) * width, decimals);
            }};
}

} // namespace

Dimension make_dimension(const Aggregate& aggregate, std::string_view name) {
    const Catalogue::Entries& names = aggregate.names;
    const auto by_file = [](const Cell& cell) { return cell.file; };
    const auto by_thread = [](const Cell& cell) { return cell.thread; };
    const auto by_call = [](const Cell& cell) { return cell.kind.call(); };
    const auto process_of = [&names](std::size_t thread) -> const Process& {
        return names.processes[names.threads[thread].process];
    };
    if (name == "file") {
        return {"file", names.files.size(), by_file,
                [&names](std::uint32_t file) { return std::string(shown_path(names.files[file])); }};
    }
    if (name == "process") {
        return {"process", names.processes.size(),
                [&names](const Cell& cell) { return names.threads[cell.thread].process; },
                [&names](std::uint32_t process) { return name_of(names.processes[process]); }};
    }
    if (name == "thread") {
        return {"thread", names.threads.size(), by_thread, [&names, process_of](std::uint32_t thread) {
                    return fmt::format("{} thread {}", name_of(process_of(thread)), names.threads[thread].id);
                }};
    }
    if (name == "time") {
        return time_dimension(aggregate);
    }
    if (name == "family") {
        return dimension_from(name, gather_families(names.files), by_file);
    }
    if (name == "folder") {
        return dimension_from(
            name,
            gather_by_name(names.files.size(), [&](std::size_t file) { return folder_of_path(names.files[file]); }),
            by_file);
    }
    if (name == "node" || name == "application") {
        const auto field = name == "node" ? &Process::node : &Process::application;
        return dimension_from(
            name, gather_by_name(names.threads.size(), [&](std::size_t thread) { return process_of(thread).*field; }),
            by_thread);
    }
    const auto name_of_call = [&](std::size_t call) {
        return name == "layer" ? name_of(names.calls[call].layer) : std::string_view(names.calls[call].name);
    };
    return dimension_from(name, gather_by_name(names.calls.size(), name_of_call), by_call);
}

} // namespace iosage::explore
