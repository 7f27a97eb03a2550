#include "workflow/observed/stage_names.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/glob.h"
#include "base/text.h"
#include "core/command_name.h"
#include "core/file_family.h"
#include "workflow/graph.h"

namespace iosage::workflow {
namespace {

/// Tasks with equal keys are one stage.
struct Key {
    std::string script;
    std::string program;
    std::string word{};
    /// Tells the uses of a program apart without being shown.
    std::string purpose{};
    Index depth = 0;
    bool is_given = false;

    auto operator<=>(const Key&) const = default;
};

/// Such a program can be any step, so what it writes must tell which.
bool is_all_purpose(const CommandName& name) {
    return is_among(name.program, "dd cat cp head tail tee") ||
           (name.program.starts_with("python") && name.code.empty());
}

Key key_of(const ObservedTask& observed, const std::vector<StagePattern>& patterns) {
    for (const StagePattern& pattern : patterns) {
        if (matches_glob(pattern.glob, observed.command) || matches_glob(pattern.glob, observed.script)) {
            return {.program = pattern.name, .is_given = true};
        }
    }
    const CommandName name = name_command(observed.command);
    Key key{observed.script.empty() ? "" : name_command(observed.script).full(), name.program, name.word, name.code};
    const auto is_named = [&](const FileAccess& access) {
        return access.exists && base_name(access.path) == name.word;
    };
    if (std::ranges::any_of(observed.accesses, is_named)) {
        key.word.clear();
    }
    const auto output = std::ranges::max_element(observed.accesses, {}, &FileAccess::bytes_written);
    if (is_all_purpose(name) && output != observed.accesses.end() && output->bytes_written > 0) {
        key.purpose = std::to_string(family_key(output->path));
    }
    return key;
}

/// A word that each of many tasks has to itself, or each of several that run at once, names a sample and no step.
void join_samples(std::span<const ObservedTask> tasks, std::vector<Key>& keys) {
    constexpr std::size_t most_steps = 8;
    std::map<Key, std::size_t> counts;
    for (const Key& key : keys) {
        ++counts[key];
    }
    std::map<Key, std::vector<std::size_t>> singles;
    for (std::size_t index = 0; index < keys.size(); ++index) {
        if (counts[keys[index]] == 1 && !keys[index].is_given) {
            singles[{keys[index].script, keys[index].program}].push_back(index);
        }
    }
    for (const auto& [common, members] : singles) {
        double busy_until = 0;
        std::size_t longest = 0;
        for (const std::size_t member : members) {
            const Task& task = tasks[member].task;
            const bool overlaps =
                member != members[0] && task.start.value_or(0) + tasks[member].clock_error < busy_until;
            if (overlaps || members.size() > most_steps) {
                keys[member] = keys[member == members[0] ? member : longest] = common;
            }
            if (const double end = task.start.value_or(0) + task.runtime.value_or(0); end >= busy_until) {
                std::tie(busy_until, longest) = std::pair(end, member);
            }
        }
    }
}

/// What is left of a graph once all that has no way in or no way out is taken away, again and again.
std::set<Key> on_cycles(std::set<std::pair<Key, Key>> edges) {
    for (std::size_t removed = 1; removed > 0;) {
        std::set<Key> sources;
        std::set<Key> targets;
        for (const auto& [from, to] : edges) {
            sources.insert(from);
            targets.insert(to);
        }
        removed = std::erase_if(
            edges, [&](const auto& edge) { return !targets.contains(edge.first) || !sources.contains(edge.second); });
    }
    std::set<Key> keys;
    std::ranges::transform(edges, std::inserter(keys, keys.end()), [](const auto& edge) { return edge.first; });
    return keys;
}

/// A program that works on its own output is several stages, unless it does so often enough to be a loop.
void split_by_depth(std::span<const ObservedTask> tasks, std::vector<Key>& keys) {
    constexpr std::size_t most_rounds = 4;
    const auto parents_of = [&](Index task) -> const std::vector<Index>& { return tasks[task].task.parents; };
    const std::vector<Index> depths = walk_graph(tasks.size(), parents_of).depths;
    std::set<std::pair<Key, Key>> edges;
    std::map<Key, std::set<Index>> rounds;
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        rounds[keys[index]].insert(depths[index]);
        for (const Index parent : tasks[index].task.parents) {
            edges.emplace(keys[parent], keys[index]);
        }
    }
    const std::set<Key> repeated = on_cycles(std::move(edges));
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        if (Key& key = keys[index]; !key.is_given && repeated.contains(key) && rounds[key].size() <= most_rounds) {
            key.depth = depths[index];
        }
    }
}

} // namespace

std::vector<std::string> form_stages(std::span<ObservedTask> tasks, const std::vector<StagePattern>& patterns) {
    std::vector<Key> keys;
    std::ranges::transform(tasks, std::back_inserter(keys),
                           [&](const ObservedTask& task) { return key_of(task, patterns); });
    join_samples(tasks, keys);
    split_by_depth(tasks, keys);
    std::map<Key, Index> stages;
    std::map<std::string, int> uses_of_name;
    std::vector<std::string> names;
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        const Key& key = keys[index];
        const auto [stage, is_new] = stages.try_emplace(key, static_cast<Index>(names.size()));
        tasks[index].task.stage = stage->second;
        if (is_new) {
            const std::string name = fmt::format("{}{}{}{}{}", key.script, key.script.empty() ? "" : ": ", key.program,
                                                 key.word.empty() ? "" : " ", key.word);
            const int count = ++uses_of_name[name];
            names.push_back(count == 1 ? name : fmt::format("{} ({})", name, count));
        }
    }
    return names;
}

} // namespace iosage::workflow
