#include "core/summarise/profile_builder.h"

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "base/text.h"
#include "core/file_family.h"

namespace iosage::inline core {
namespace {

Module module_of(EventLayer layer) {
    if (layer == EventLayer::mpiio) {
        return Module::mpiio;
    }
    return layer == EventLayer::stdio ? Module::stdio : Module::posix;
}

void describe_job(Profile& profile, const ScanResult& scanned, const std::vector<std::int64_t>& ranks) {
    profile.source = scanned.info.source;
    profile.format_version = scanned.info.format;
    profile.job = scanned.info.job;
    profile.job.runtime_seconds =
        scanned.summary.events > 0 ? std::optional(scanned.runtime_seconds()) : profile.job.runtime_seconds;
    if (profile.job.start_time && !profile.job.end_time) {
        profile.job.end_time = *profile.job.start_time + scanned.runtime_seconds();
    }
    for (std::size_t process = 0; process < ranks.size(); ++process) {
        profile.job.processes = std::max(profile.job.processes, ranks[process] + 1);
        if (profile.job.command.empty() && ranks[process] == 0) {
            profile.job.command = scanned.names.processes[process].application;
        }
    }
    std::set<std::string_view> nodes;
    for (const Process& process : scanned.names.processes) {
        nodes.insert(process.node);
    }
    profile.job.nodes.assign(nodes.upper_bound(""), nodes.end());
    for (std::size_t process = 0; process < ranks.size(); ++process) {
        if (const Process& own = scanned.names.processes[process]; own.rank && !own.node.empty()) {
            profile.job.node_of_rank[ranks[process]] = own.node;
        }
    }
    profile.layouts = scanned.info.layouts;
    if (std::ranges::count(profile.layouts, StorageKind::lustre, &StripeLayout::system) > 0) {
        profile.present.add(Module::lustre);
    }
    profile.warnings = scanned.warnings;
    profile.events = scanned.summary;
    profile.is_cut_short = scanned.is_cut_short;
    profile.ranks_are_comparable = scanned.info.ranks_are_comparable;
    profile.has_durations = scanned.info.has_durations;
    profile.stacks = scanned.stacks;
    profile.sampled_run = scanned.info.sampled_run;
    profile.samples = scanned.samples;
}

/// Other renames set an old file aside, and its name is then used again.
bool is_draft_of(std::string_view name, std::string_view target) {
    return is_among(name.substr(name.rfind('.') + 1), "partial part tmp") &&
           folder_of_path(name) == folder_of_path(target);
}

std::vector<RecordId> removed_files(const std::map<std::size_t, std::vector<StreamCounters>>& parts,
                                    const Catalogue::Entries& names) {
    std::vector<std::pair<Nanoseconds, Nanoseconds>> last(names.files.size(), {INT64_MIN, INT64_MIN});
    for (const auto& [number, part] : parts) {
        for (const StreamCounters& stream : part) {
            if (stream.file != Catalogue::no_file) {
                auto& [open, removal] = last[stream.file];
                open = std::max(open, stream.last_open());
                removal = std::max(removal, stream.last_removal());
            }
        }
    }
    std::vector<RecordId> removed;
    for (std::size_t file = 0; file < last.size(); ++file) {
        if (last[file].second > last[file].first) {
            removed.push_back(hash_text(names.files[file]));
        }
    }
    std::ranges::sort(removed);
    return removed;
}

} // namespace

class ProfileBuilder::Part final : public PartObserver {
public:
    Part(ProfileBuilder& whole, std::size_t number) : whole_(whole), number_(number) {}

    void see(std::span<const Event> events, std::span<const Placement> placements) override {
        for (std::size_t index = 0; index < events.size(); ++index) {
            const Placement& placement = placements[index];
            if (placement.stream == streams_.size()) {
                StreamCounters& stream = streams_.emplace_back();
                stream.thread = events[index].thread;
                stream.file = events[index].file;
                stream.layer = placement.call->layer;
            }
            if (const Event& event = events[index];
                event.target != Catalogue::no_file && !event.failed && placement.call->operation == Operation::rename) {
                renames_.emplace_back(event.file, event.target);
            }
            if (placement.stream != Placement::no_stream) {
                streams_[placement.stream].add(events[index], placement);
            }
        }
    }

    void finish() override {
        const std::lock_guard lock(whole_.mutex_);
        whole_.parts_[number_] = std::move(streams_);
        whole_.renames_.insert(whole_.renames_.end(), renames_.begin(), renames_.end());
    }

private:
    ProfileBuilder& whole_;
    std::size_t number_;
    std::vector<StreamCounters> streams_;
    std::vector<Rename> renames_;
};

ObserverSource ProfileBuilder::observer() {
    return [this](std::size_t part, const Catalogue& /*catalogue*/) { return std::make_unique<Part>(*this, part); };
}

Profile ProfileBuilder::build(const ScanResult& scanned) {
    const Catalogue::Entries& names = scanned.names;
    const std::vector<std::int64_t> ranks = rank_processes(names.processes);
    Profile profile;
    describe_job(profile, scanned, ranks);
    profile.removed = removed_files(parts_, names);
    std::ranges::sort(renames_, {}, [&](const Rename& rename) { return std::string_view(names.files[rename.second]); });
    for (const auto& [file, target] : renames_) {
        if (is_draft_of(names.files[file], names.files[target])) {
            profile.final_names[hash_text(names.files[file])] = names.files[target];
        }
    }

    // The keys lie beside the pointers, so that sorting does not visit the streams.
    using Key = std::tuple<decltype(StreamCounters::layer), std::int64_t, std::string_view>;
    std::vector<std::pair<Key, StreamCounters*>> streams;
    for (auto& [number, part] : parts_) {
        std::transform(part.begin(), part.end(), std::back_inserter(streams), [&](StreamCounters& stream) {
            return std::pair(Key(stream.layer, ranks[names.threads[stream.thread].process], names.files[stream.file]),
                             &stream);
        });
    }
    std::stable_sort(streams.begin(), streams.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    std::array<std::vector<Word>, all_modules.size()> unmeasured;
    std::transform(all_modules.begin(), all_modules.end(), unmeasured.begin(), unmeasured_record);
    const Nanoseconds origin = std::min<Nanoseconds>(0, scanned.summary.first_start);
    for (std::size_t index = 0; index < streams.size();) {
        const Key& key = streams[index].first;
        StreamCounters& stream = *streams[index].second;
        for (++index; index < streams.size() && streams[index].first == key; ++index) {
            stream.merge(*streams[index].second);
        }
        const Module module = module_of(stream.layer);
        const std::string_view path = stream.file == Catalogue::no_file ? unnamed_file : names.files[stream.file];
        const std::span<Word> words =
            profile.table(module).append(Record(unmeasured[static_cast<std::size_t>(module)].data()));
        words[id_word] = hash_text(path);
        words[rank_word] = integer_word(std::get<1>(key));
        stream.write(module, words, scanned.info, origin);
        if (const UncountedCalls calls = stream.uncounted();
            calls.metadata > 0 || calls.synced_writes > 0 || calls.buffer_bytes > 0) {
            profile.uncounted[{module, words[id_word], std::get<1>(key)}] = calls;
        }
        if (stream.mapped_bytes() > 0 && stream.file != Catalogue::no_file && role_of(path) == FileRole::data) {
            profile.mapped_bytes[words[id_word]] += static_cast<double>(stream.mapped_bytes());
        }
        profile.names.add(words[id_word], path);
        profile.present.add(module);
    }
    return profile;
}

Profile summarise(const Trace& trace, unsigned threads) {
    ProfileBuilder builder;
    return builder.build(scan(trace, {builder.observer()}, threads));
}

} // namespace iosage::inline core
