#include "formats/iotrace/stack_reader.h"

#include <algorithm>

#include "base/hash.h"
#include "base/limits.h"
#include "base/secrets.h"
#include "core/file_family.h"
#include "formats/iotrace/record_cursor.h"
#include "trace/preload/iotrace.h"

namespace iosage::iotrace {
namespace {

/// No compressor or format changes the size of data by this factor.
constexpr double far_larger = 100;

/// Decodes what one sampler wrote. Each record builds on those before it, so it ends at the first gap.
class StackReader : RecordCursor {
public:
    StackReader(const std::map<std::uint64_t, ProcessIndex*>& processes, SampledRun& run)
        : processes_(processes), run_(run) {}

    /// Returns false if anything was lost.
    bool read(std::string_view bytes, std::uint64_t position) {
        if (position < position_) {
            return true;
        }
        is_sound_ = is_sound_ && position == position_;
        position_ += bytes.size();
        for (rest_ = bytes; is_sound_ && !rest_.empty();) {
            const auto tag = static_cast<SampleTag>(byte());
            if (tag == SampleTag::text) {
                texts_.emplace_back(text());
                is_sound_ = is_sound_ && texts_.back().size() <= longest_name;
            } else if (tag == SampleTag::step) {
                read_step();
            } else {
                is_sound_ = tag == SampleTag::sample;
                read_sample();
            }
        }
        return is_sound_;
    }

private:
    template <class Item> const Item& one_of(const std::vector<Item>& items) {
        const std::uint64_t index = number();
        is_sound_ = is_sound_ && index < items.size();
        return items[is_sound_ ? index : 0];
    }

    void read_step() {
        const auto [caller, depth] = one_of(steps_);
        StackStep step{caller};
        step.place.module = one_of(texts_);
        step.function = one_of(texts_);
        step.place.address = number();
        if (const std::string& line = one_of(texts_); !line.empty()) {
            step.text = remove_secrets(line).text;
        }
        // A working thread's stack goes on from that of the first.
        is_sound_ = is_sound_ && depth < 2 * limits::stack_frames && run_.steps.size() < limits::stack_steps;
        if (is_sound_) {
            steps_.emplace_back(run_.steps.size(), depth + 1);
            run_.steps.push_back(std::move(step));
        }
    }

    void read_sample() {
        const auto process = processes_.find(number());
        time_ += static_cast<std::uint64_t>(unzigzag(number()));
        TimedSample sample{static_cast<Nanoseconds>(std::min<std::uint64_t>(time_, INT64_MAX / 2)),
                           static_cast<Nanoseconds>(std::min<std::uint64_t>(number(), limits::longest_time))};
        const std::uint64_t bits = number();
        sample.state = {one_of(steps_).first, one_of(steps_).first, (bits & is_waiting) != 0, (bits & is_in_call) != 0,
                        (bits & is_in_kernel) != 0};
        const std::string& mapped = one_of(texts_);
        sample.state.mapped_file = mapped.empty() ? 0 : hash_text(mapped);
        if (is_sound_ && process != processes_.end()) {
            process->second->samples.push_back(sample);
        }
    }

    const std::map<std::uint64_t, ProcessIndex*>& processes_;
    SampledRun& run_;
    std::uint64_t position_ = 0;
    std::uint64_t time_ = 0;
    std::vector<std::string> texts_{""};
    /// Each one's number in the run, and its depth.
    std::vector<std::pair<std::uint32_t, std::size_t>> steps_{{0, 0}};
};

} // namespace

void read_stacks(const InputFile& file, NodeIndex& node, SampledRun& run) {
    std::map<std::uint64_t, ProcessIndex*> processes;
    for (ProcessIndex& process : node.processes) {
        processes[static_cast<std::uint64_t>(process.id)] = &process;
    }
    std::map<std::uint64_t, StackReader> readers;
    Buffer buffer;
    for (const Piece& piece : node.stacks) {
        StackReader& reader = readers.try_emplace(piece.lane, processes, run).first->second;
        if (!reader.read(file.range(piece.offset, piece.length, buffer), piece.position)) {
            node.damaged_bytes += piece.length;
        }
    }
    for (ProcessIndex& process : node.processes) {
        std::ranges::stable_sort(process.samples, {}, &TimedSample::time);
    }
}

SampleFiles::SampleFiles(const std::vector<TimedSample>& samples, Nanoseconds origin, const Catalogue& catalogue)
    : samples_(samples), catalogue_(catalogue), times_(samples.size()), gaps_(samples.size() + 1) {
    std::ranges::transform(samples, times_.begin(), [&](const TimedSample& sample) {
        return sample.time - std::clamp<Nanoseconds>(origin, 0, INT64_MAX / 2);
    });
}

bool SampleFiles::is_data(std::uint32_t file) {
    is_data_.resize(std::max<std::size_t>(is_data_.size(), file + 1));
    std::optional<bool>& known = is_data_[file];
    return known ? *known : known.emplace(role_of(catalogue_.file(file)) == FileRole::data);
}

Operation SampleFiles::operation_of(std::uint32_t call) {
    operations_.resize(std::max<std::size_t>(operations_.size(), call + 1));
    std::optional<Operation>& known = operations_[call];
    return known ? *known : known.emplace(catalogue_.call(call).operation);
}

void SampleFiles::see(std::span<const Event> events) {
    for (const Event& event : events) {
        if (event.file == Catalogue::no_file) {
            continue;
        }
        if ((gap_ > 0 && event.start <= times_[gap_ - 1]) || (gap_ < times_.size() && event.start > times_[gap_])) {
            gap_ = static_cast<std::size_t>(std::ranges::lower_bound(times_, event.start) - times_.begin());
        }
        Gap& gap = gaps_[gap_];
        const auto keep_later = [](Call& kept, const Call& call) {
            kept = kept.file == Catalogue::no_file || call.start >= kept.start ? call : kept;
        };
        keep_later(gap.last, {event.start, event.file});
        if (event.size > 0 && is_data(event.file)) {
            const Call call{event.start, event.file, operation_of(event.call) == Operation::read};
            uses_.resize(is_data_.size());
            uses_[event.file] = {uses_[event.file].bytes + static_cast<double>(event.size),
                                 std::max(uses_[event.file].last, event.start)};
            keep_later(call.is_read ? gap.last_read : gap.last_write, call);
            if (gap.first_transfer.file == Catalogue::no_file || call.start < gap.first_transfer.start) {
                gap.first_transfer = call;
            }
        }
    }
}

std::uint64_t SampleFiles::id_of(const Call& call) const {
    return call.is_there() ? hash_text(catalogue_.file(call.file)) : 0;
}

/// A library works on what it has just read, or on what it is about to write.
std::uint64_t SampleFiles::data_file(const Neighbours& around, Nanoseconds time) const {
    const auto& [read, write, after] = around;
    const Call& before = read.is_there() && (!write.is_there() || read.start > write.start) ? read : write;
    if (!before.is_read || !after.is_write()) {
        return id_of(before.is_read ? before : after.or_else(before));
    }
    // Between the two, it is the far larger file, or else the nearer call.
    const double ratio = uses_[before.file].bytes / uses_[after.file].bytes;
    const bool is_nearer = time - before.start < after.start - time;
    return id_of(ratio > far_larger || (ratio > 1 / far_larger && is_nearer) ? before : after);
}

std::uint64_t SampleFiles::smaller_file(const Neighbours& around, Nanoseconds time) const {
    const auto& [read, write, after] = around;
    if (!read.is_there() || !write.is_there() || std::min(uses_[read.file].last, uses_[write.file].last) <= time) {
        return 0;
    }
    const double ratio = uses_[read.file].bytes / uses_[write.file].bytes;
    return ratio > far_larger || ratio < 1 / far_larger ? 0 : id_of(ratio < 1 ? read : write);
}

std::vector<RunSample> SampleFiles::finish(RunSample common) const {
    constexpr Nanoseconds at_once = 50'000'000;
    std::vector<Call> next(gaps_.size() + 1);
    for (std::size_t gap = gaps_.size(); gap-- > 0;) {
        next[gap] = gaps_[gap].first_transfer.or_else(next[gap + 1]);
    }
    std::map<RunSample::State, Nanoseconds> sums;
    Call last;
    Neighbours around;
    for (std::size_t index = 0; index < samples_.size(); ++index) {
        const Gap& gap = gaps_[index];
        last = gap.last.or_else(last);
        around = {gap.last_read.or_else(around.read), gap.last_write.or_else(around.write), next[index + 1]};
        RunSample::State state = samples_[index].state;
        if (!state.is_waiting || state.script_stack != 0) {
            state.is_near_write = around.after.is_write() && around.after.start - times_[index] <= at_once;
            state.last_file = id_of(last);
            state.data_file = data_file(around, times_[index]);
            state.smaller_file = smaller_file(around, times_[index]);
        }
        add_up(sums[state], samples_[index].weight);
    }
    std::vector<RunSample> all;
    for (const auto& [state, time] : sums) {
        common.state = state;
        common.seconds = to_seconds(time);
        all.push_back(common);
    }
    return all;
}

} // namespace iosage::iotrace
