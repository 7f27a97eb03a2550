#include "core/file_family.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "base/id_index.h"
#include "base/text.h"

namespace iosage::inline core {
namespace {

bool is_hex(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'f');
}

std::string_view extension(std::string_view name) {
    const std::size_t dot = name.rfind('.');
    return dot == std::string_view::npos ? std::string_view() : name.substr(dot);
}

/// An FNV-1a hash in which every number, and every run of eight or more hexadecimal digits, is one mark.
std::uint64_t shape_of(std::string_view text, std::uint64_t hash) {
    // Shorter runs of hexadecimal digits are often words, such as "face" or "added".
    constexpr std::size_t shortest_id = 8;
    const auto with = [](std::uint64_t state, char c) { return hash_text({&c, 1}, state); };
    std::uint64_t before_run = hash;
    std::size_t run = 0;
    bool in_number = false;
    for (const char c : text) {
        if (!is_hex(c)) {
            before_run = hash = with(hash, c);
            run = 0;
        } else if (++run >= shortest_id) {
            hash = with(before_run, '0');
        } else if (!is_digit(c) || !in_number) {
            hash = with(hash, is_digit(c) ? '0' : c);
        }
        in_number = is_digit(c);
    }
    return hash;
}

struct Folder {
    std::string path;
    std::uint64_t shape = 0;
    bool holds_software = false;
};

/// Where programs look for libraries and settings when they start. Some sites keep data elsewhere below /usr.
bool is_system_folder(std::string_view folder) {
    constexpr std::array<std::string_view, 11> starts{"/etc/",
                                                      "/bin/",
                                                      "/sbin/",
                                                      "/lib/",
                                                      "/lib64/",
                                                      "/run/udev/",
                                                      "/usr/bin/",
                                                      "/usr/sbin/",
                                                      "/usr/lib",
                                                      "/usr/share/locale",
                                                      "/usr/share/zoneinfo/"};
    return std::ranges::any_of(starts, [&](std::string_view start) { return folder.starts_with(start); });
}

/// Where MPI and its launcher keep their own state: Open MPI's session, PMIx's, their settings, and the list of
/// devices.
bool is_launcher_folder(std::string_view folder) {
    return (contains(folder, "/ompi.") && (contains(folder, "/jf.") || contains(folder, "/pid."))) ||
           contains(folder, "/pmix_dstor_") || folder.ends_with("/.openmpi/") || folder.ends_with("/.pmix/") ||
           folder.ends_with("/.ssh/") || folder == "/usr/share/misc/" || folder == "/usr/share/hwdata/";
}

/// The session's own folders, and shared memory.
bool is_launcher_file(std::string_view folder, std::string_view name) {
    if (folder == "/dev/shm/") {
        return name.starts_with("vader_segment.") || name.starts_with("sm_segment.") || name.starts_with("ucx_shm_") ||
               name.starts_with("mpich_sh");
    }
    return (name.starts_with("ompi.") && folder == "/tmp/") ||
           ((name.starts_with("jf.") || name.starts_with("pid.")) && contains(folder, "/ompi."));
}

/// Remembers the last folder, since a log lists a folder's files together.
const Folder& folder_of(std::string_view path, std::string_view name) {
    thread_local Folder last;
    const std::string_view folder = path.substr(0, path.size() - name.size());
    if (folder != last.path) {
        last.path = folder;
        last.shape = shape_of(folder, 0);
        last.holds_software = contains(folder, "-packages/") || contains(folder, "/lib/python") ||
                              folder.ends_with("/ssl/") || is_system_folder(folder) || is_launcher_folder(folder);
    }
    return last;
}

std::string_view common_prefix(std::span<const std::string_view> names) {
    std::string_view prefix = names[0];
    for (const std::string_view name : names) {
        if (!name.starts_with(prefix)) {
            prefix = {prefix.begin(), std::mismatch(prefix.begin(), prefix.end(), name.begin(), name.end()).first};
        }
    }
    return prefix;
}

std::size_t depth(std::string_view path) {
    std::size_t slashes = 0;
    for (std::size_t at = path.find('/'); at != std::string_view::npos; at = path.find('/', at + 1)) {
        ++slashes;
    }
    return slashes;
}

/// What names share at their start and end, with a star between. Numbers are not cut in two.
std::string pattern_of(std::span<const std::string_view> names) {
    std::string_view prefix = common_prefix(names);
    const auto [least, most] = std::minmax_element(
        names.begin(), names.end(), [](std::string_view a, std::string_view b) { return a.size() < b.size(); });
    const std::size_t shortest = least->size();
    if (most->size() == prefix.size()) {
        return std::string(prefix);
    }
    while (!prefix.empty() && is_digit(prefix.back())) {
        prefix.remove_suffix(1);
    }
    std::string_view suffix = names[0].substr(names[0].size() - (shortest - prefix.size()));
    for (const std::string_view name : names) {
        while (!name.ends_with(suffix)) {
            suffix.remove_prefix(1);
        }
    }
    while (!suffix.empty() && is_digit(suffix.front())) {
        suffix.remove_prefix(1);
    }
    return std::string(prefix).append("*").append(suffix);
}

/// Equal for the files of one folder that have the same extension.
std::uint64_t folder_key(std::string_view path) {
    const std::string_view name = base_name(path);
    return shape_of(extension(name), ~folder_of(path, name).shape);
}

std::uint64_t key_of(const FamilyMember& file, std::uint64_t place) {
    if (file.role != FileRole::data) {
        return static_cast<std::uint64_t>(file.role);
    }
    if (!file.path.empty() && !is_anonymised(file.path)) {
        return family_key(file.path);
    }
    // The offsets keep these keys apart from those of gathered lone names.
    return file.stands_alone ? ~place : folder_key(file.path) + (file.is_written ? 7 : 8);
}

Families group_by(const std::vector<std::uint64_t>& keys) {
    Families families;
    families.family_of.reserve(keys.size());
    IdIndex index;
    for (const std::uint64_t& key : keys) {
        const bool as_before = &key != keys.data() && key == *(&key - 1);
        const std::uint32_t family = as_before ? families.family_of.back() : index.insert(key);
        if (family == families.sizes.size()) {
            families.sizes.push_back(0);
        }
        ++families.sizes[family];
        families.family_of.push_back(family);
    }
    return families;
}

} // namespace

bool is_software(std::string_view path) {
    const std::string_view name = base_name(path);
    const std::string_view suffix = extension(name);
    constexpr std::array<std::string_view, 9> suffixes{".py",  ".pyc", ".so", ".pm", ".jar",
                                                       ".rdb", ".rdx", ".jl", ".ji"};
    const auto is_suffix = [&](std::string_view known) {
        return suffix.size() == known.size() && suffix[1] == known[1] && suffix == known;
    };
    const bool is_versioned_library =
        suffix.size() > 1 && is_digit(suffix[1]) && name.starts_with("lib") && contains(name, ".so.");
    const Folder& folder = folder_of(path, name);
    return folder.holds_software || std::ranges::any_of(suffixes, is_suffix) || is_versioned_library ||
           name == "__pycache__" || name == "pyvenv.cfg" || name.ends_with("-packages") ||
           is_launcher_file(folder.path, name) || (name.starts_with("python") && folder.path.ends_with("/lib/"));
}

bool is_on_search_path(std::string_view path) {
    const std::string_view folder = base_name(folder_of_path(path));
    return folder == "bin" || folder == "sbin" || folder == "libexec" || folder == "shims";
}

bool is_system_file(std::string_view path) {
    return path.starts_with("/proc/") || path.starts_with("/sys/") ||
           (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"));
}

FileRole role_of(std::string_view path) {
    if (is_system_file(path)) {
        return FileRole::console;
    }
    return is_software(path) ? FileRole::software : FileRole::data;
}

std::string_view folder_of_path(std::string_view path) {
    const std::size_t slash = path.rfind('/');
    if (slash == std::string_view::npos) {
        return path.empty() ? "" : ".";
    }
    return path.substr(0, std::max<std::size_t>(slash, 1));
}

bool is_anonymised(std::string_view path) {
    // Anonymised names are 32-bit hashes, which step numbers such as 00000100 are not.
    const std::string_view name = base_name(path);
    return name.size() >= 7 && name[0] != '0' && std::ranges::all_of(name, is_digit);
}

std::uint64_t family_key(std::string_view path) {
    const std::string_view name = base_name(path);
    return shape_of(name, folder_of(path, name).shape);
}

std::string with_any_numbers(std::string_view name, char mark) {
    std::string pattern;
    for (const char c : name) {
        if (!is_digit(c) || !pattern.ends_with(mark)) {
            pattern += is_digit(c) ? mark : c;
        }
    }
    return pattern;
}

Families group_files(std::size_t count, const std::function<FamilyMember(std::size_t)>& member, LoneNames lone_names) {
    // More lone names than this in one folder, with one extension, are taken to be a set.
    constexpr std::uint32_t most_lone_names = 8;
    std::vector<std::uint64_t> keys(count);
    for (std::size_t file = 0; file < count; ++file) {
        keys[file] = key_of(member(file), file);
    }
    Families by_name = group_by(keys);
    if (lone_names == LoneNames::apart || std::ranges::count(by_name.sizes, 1U) <= most_lone_names) {
        return by_name;
    }
    std::vector<std::uint64_t> folder_keys = keys;
    for (std::size_t file = 0; file < count; ++file) {
        if (const FamilyMember one = member(file);
            by_name.sizes[by_name.family_of[file]] == 1 && one.role == FileRole::data) {
            folder_keys[file] = folder_key(one.path) + (one.is_written ? 1 : 0);
        }
    }
    const Families by_folder = group_by(folder_keys);
    for (std::size_t file = 0; file < count; ++file) {
        if (by_folder.sizes[by_folder.family_of[file]] > most_lone_names) {
            keys[file] = folder_keys[file];
        }
    }
    return group_by(keys);
}

std::string common_pattern(std::span<const std::string_view> paths) {
    std::string_view shared = common_prefix(paths);
    shared.remove_suffix(base_name(shared).size());
    std::vector<std::string_view> rests(paths.begin(), paths.end());

    const auto levels = depth(paths[0].substr(shared.size()));
    bool equally_deep = true;
    for (std::string_view& rest : rests) {
        rest.remove_prefix(shared.size());
        equally_deep = equally_deep && depth(rest) == levels;
    }
    std::string pattern(shared);
    for (auto level = levels; equally_deep && level > 0; --level) {
        std::vector<std::string_view> folders(rests.size());
        for (std::size_t i = 0; i < rests.size(); ++i) {
            folders[i] = rests[i].substr(0, rests[i].find('/'));
            rests[i].remove_prefix(folders[i].size() + 1);
        }
        pattern.append(pattern_of(folders)).push_back('/');
    }
    return pattern + pattern_of(rests);
}

} // namespace iosage::inline core
