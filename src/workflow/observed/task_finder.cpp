#include "workflow/observed/task_finder.h"

#include <map>

#include "base/text.h"

namespace iosage::workflow {
namespace {

/// Its runs of letters and digits, which is what is left of a name once it has been made a file's.
std::vector<std::string> tokens_of(std::string_view text) {
    std::string plain(text);
    std::ranges::replace_if(
        plain, [](char c) { return !is_letter(c) && !is_digit(c) && static_cast<unsigned char>(c) < 0x80; }, ' ');
    const std::vector<std::string_view> words = split_words(plain);
    return {words.begin(), words.end()};
}

/// Nextflow's trace gives only so much of a working folder: "09/f496c9".
std::string folder_key_of(std::string_view above, std::string_view name) {
    // Nextflow's trace gives this much of the name of a task's folder.
    constexpr std::size_t known_digits = 6;
    const bool is_hash = above.size() == 2 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
    return std::string(above) + '/' + std::string(is_hash ? name.substr(0, known_digits) : name);
}

template <class Keys> void add(Keys& keys, std::string key, Index task) {
    if (const auto [entry, is_new] = keys.try_emplace(std::move(key), task);
        entry->first.empty() || (!is_new && entry->second != task)) {
        entry->second.reset();
    }
}

template <class Keys> std::optional<Index> look_up(const Keys& keys, const std::string& key) {
    const auto found = keys.find(key);
    return found == keys.end() ? std::nullopt : found->second;
}

/// The task to which most of a log's written bytes point.
template <class Find> std::optional<Index> by_writes(const ObservedTask& log, const Find& find) {
    std::map<Index, double> bytes;
    for (const FileAccess& access : log.accesses) {
        if (const std::optional<Index> task = access.bytes_written > 0 ? find(access.path) : std::nullopt) {
            bytes[*task] += access.bytes_written;
        }
    }
    const auto most = std::ranges::max_element(bytes, {}, [](const auto& entry) { return entry.second; });
    return most == bytes.end() ? std::nullopt : std::optional(most->first);
}

} // namespace

TaskFinder::TaskFinder(const Workflow& workflow) {
    for (Index index = 0; index < workflow.tasks.size(); ++index) {
        const Task& task = workflow.tasks[index];
        if (task.state == TaskState::failed) {
            continue;
        }
        add(ids_, join(tokens_of(task.id), " "), index);
        add(jobs_, task.job_id, index);
        if (const std::vector<std::string_view> parts = split(task.folder, '/'); parts.size() > 1) {
            add(folders_, folder_key_of(parts.end()[-2], parts.back()), index);
        }
        for (const Index file : task.outputs) {
            add(outputs_, std::string(base_name(workflow.files[file].name)), index);
        }
    }
}

std::optional<Index> TaskFinder::by_id(std::string_view path) const {
    // The longest id wins, and then the last: "align 1 2" is not "align 1", and a folder is less telling than a name.
    const std::vector<std::string> tokens = tokens_of(path);
    for (std::size_t length = tokens.size(); length > 0; --length) {
        for (std::size_t first = tokens.size() - length + 1; first-- > 0;) {
            const std::string id = join(std::span(tokens).subspan(first, length), " ");
            const bool is_telling =
                std::ranges::any_of(id, is_letter) || id == base_name(path).substr(0, base_name(path).find('.'));
            if (const std::optional<Index> task = is_telling ? look_up(ids_, id) : std::nullopt) {
                return task;
            }
        }
    }
    return std::nullopt;
}

std::optional<Index> TaskFinder::by_folder(std::string_view path) const {
    const std::vector<std::string_view> parts = folders_.empty() ? std::vector<std::string_view>() : split(path, '/');
    for (std::size_t index = 1; index < parts.size(); ++index) {
        if (const std::optional<Index> task = look_up(folders_, folder_key_of(parts[index - 1], parts[index]))) {
            return task;
        }
    }
    return std::nullopt;
}

std::optional<Index> TaskFinder::find(const ObservedTask& log) const {
    std::optional<Index> task = by_folder(log.task.log);
    task = task ? task : by_writes(log, [&](std::string_view path) { return by_folder(path); });
    task = task ? task : look_up(jobs_, log.task.job_id);
    task = task ? task : by_id(log.task.log);
    return task
               ? task
               : by_writes(log, [&](std::string_view path) { return look_up(outputs_, std::string(base_name(path))); });
}

} // namespace iosage::workflow
