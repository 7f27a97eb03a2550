#include "workflow/observed/observed_task.h"

#include <map>

#include "workflow/graph.h"

namespace iosage::workflow {
namespace {

/// All that one task did to a path.
struct Use {
    Index task = 0;
    FileAccess access;
};

struct PathUses {
    std::vector<Use> uses;
    /// Of each worker that wrote.
    std::vector<Interval> writing;
};

struct Version {
    Index file = 0;
    TimeSpan writing{};
    std::vector<const Use*> writers{};
};

std::map<std::string_view, PathUses> uses_by_path(std::span<const ObservedTask> tasks) {
    std::map<std::string_view, PathUses> paths;
    for (Index task = 0; task < tasks.size(); ++task) {
        for (const FileAccess& access : tasks[task].accesses) {
            if (access.bytes() == 0 || tasks[task].task.state == TaskState::failed) {
                continue;
            }
            PathUses& path = paths[access.path];
            if (path.uses.empty() || path.uses.back().task != task) {
                path.uses.push_back({task, {}});
            }
            path.uses.back().access.add(access);
            if (access.bytes_written > 0) {
                path.writing.push_back({access.writing.first, access.writing.last, access.workers});
            }
        }
    }
    return paths;
}

void grow(File& file, double extent, double bytes) {
    file.bytes = std::max(file.bytes.value_or(0), extent > 0 ? extent : bytes);
}

class Linker {
public:
    explicit Linker(std::span<ObservedTask> tasks) : tasks_(tasks) {}

    void link(std::string_view name, const PathUses& path) {
        const std::vector<Version> versions = versions_of(name, path);
        std::optional<Index> original;
        for (const Use& use : path.uses) {
            if (use.access.bytes_read == 0) {
                continue;
            }
            const Version* version = version_read(versions, use);
            if (version == nullptr && !original) {
                original = add_file(name);
            }
            const Index file = version == nullptr ? original.value_or(0) : version->file;
            tasks_[use.task].task.inputs.push_back(file);
            if (version == nullptr) {
                grow(files_[file], use.access.read_extent, use.access.bytes_read);
                continue;
            }
            for (const Use* writer : version->writers) {
                if (writer->task != use.task && writer->access.writing.first <= latest_read(use)) {
                    tasks_[use.task].task.parents.push_back(writer->task);
                }
            }
        }
    }

    std::vector<File> files() && { return std::move(files_); }

private:
    Index add_file(std::string_view name) {
        files_.push_back({.name = std::string(name)});
        return static_cast<Index>(files_.size() - 1);
    }

    [[nodiscard]] double latest_read(const Use& use) const {
        return use.access.reading.last + tasks_[use.task].clock_error;
    }

    std::vector<Version> versions_of(std::string_view name, const PathUses& path) {
        std::vector<const Use*> writers;
        for (const Use& use : path.uses) {
            if (use.access.bytes_written > 0) {
                writers.push_back(&use);
            }
        }
        std::ranges::stable_sort(writers, {}, [](const Use* use) { return use->access.writing.first; });
        const bool is_collective =
            std::ranges::any_of(writers, [](const Use* use) { return use->access.is_collective; });
        const double at_once = is_collective ? 1 : concurrency(path.writing);
        std::vector<Version> versions;
        for (const Use* writer : writers) {
            const FileAccess& access = writer->access;
            const bool covers_all = !access.appends && access.bytes_written >= access.write_extent;
            if (versions.empty() || (covers_all && access.writing.first > versions.back().writing.last)) {
                versions.push_back({add_file(name)});
            }
            Version& version = versions.back();
            version.writing.cover(access.writing);
            version.writers.push_back(writer);
            File& file = files_[version.file];
            grow(file, access.appends ? 0 : access.write_extent, file.bytes.value_or(0) + access.bytes_written);
            file.concurrent_writers = at_once;
            tasks_[writer->task].task.outputs.push_back(version.file);
        }
        return versions;
    }

    /// Null if the task read what was there before the workflow.
    [[nodiscard]] const Version* version_read(const std::vector<Version>& versions, const Use& use) const {
        const TimeSpan reading = use.access.reading;
        // A task that updates a file reads the version before its own.
        const double until =
            use.access.writing.first > reading.first && use.access.bytes_written > 0 ? reading.first : reading.last;
        const auto after =
            std::ranges::upper_bound(versions, until, {}, [](const Version& version) { return version.writing.first; });
        if (after != versions.begin()) {
            return &*std::prev(after);
        }
        const bool may_be_earlier =
            after != versions.end() && after->writing.first <= latest_read(use) && after->writers[0] != &use;
        return may_be_earlier ? &*after : nullptr;
    }

    std::span<ObservedTask> tasks_;
    std::vector<File> files_;
};

bool mostly_overlap(const ObservedTask& a, const ObservedTask& b) {
    if (!a.task.start || !b.task.start || !a.task.runtime || !b.task.runtime) {
        return false;
    }
    const double together = std::min(*a.task.start + *a.task.runtime, *b.task.start + *b.task.runtime) -
                            std::max(*a.task.start, *b.task.start);
    return together - std::max(a.clock_error, b.clock_error) > std::min(*a.task.runtime, *b.task.runtime) / 2;
}

/// Coarse clocks can leave tasks that seem to read each other's files. The search starts from the last to begin, so
/// that it is an earlier task that loses its parent.
void break_cycles(std::span<ObservedTask> tasks) {
    const auto parents_of = [&](Index task) -> const std::vector<Index>& { return tasks[task].task.parents; };
    const Walk walked = walk_graph(tasks.size(), parents_of, WalkFrom::last_task);
    for (const auto& [task, parent] : walked.closing_edges) {
        std::erase(tasks[task].task.parents, parent);
    }
}

} // namespace

std::vector<File> derive_dataflow(std::span<ObservedTask> tasks) {
    Linker linker(tasks);
    for (const auto& [name, path] : uses_by_path(tasks)) {
        linker.link(name, path);
    }
    for (ObservedTask& observed : tasks) {
        std::vector<Index>& parents = observed.task.parents;
        std::ranges::sort(parents);
        parents.erase(std::unique(parents.begin(), parents.end()), parents.end());
        // Workers that run side by side may read each other's files, but neither has waited for the other.
        std::erase_if(parents, [&](Index parent) { return mostly_overlap(tasks[parent], observed); });
    }
    break_cycles(tasks);
    return std::move(linker).files();
}

} // namespace iosage::workflow
