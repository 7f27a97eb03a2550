#include "detect/sampled/sampled_time.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/source_text.h"
#include "base/statistics.h"

namespace iosage::detect {
namespace {

/// Bytes a second. Text that is made this slowly for its files is made for a pipe or for the program itself.
constexpr double slowest_conversion = 100e3;
/// A rank with this much of a file's bytes writes it for the others.
constexpr double writer_share = 0.75;
/// A command that ends sooner than this has mostly been starting.
constexpr double longest_start = 0.005;
constexpr double least_short_commands = 200;

class Charger {
public:
    Charger(const Profile& profile, const Libraries& libraries, Activity& activity)
        : profile_(profile), activity_(activity), stacks_(libraries, *profile.sampled_run) {
        for (const RunSample& sample : profile.samples) {
            for (const RecordId id : {sample.state.last_file, sample.state.data_file, sample.state.mapped_file,
                                      sample.state.smaller_file}) {
                files_[id];
            }
        }
        for (std::uint32_t index = 0; index < activity.files.size(); ++index) {
            if (const auto file = files_.find(activity.files[index].id); file != files_.end()) {
                file->second = index;
            }
            if (!software_ && activity.files[index].role == FileRole::software) {
                software_ = index;
            }
        }
        for (std::uint32_t index = 0; index < activity.ranks.size(); ++index) {
            ranks_[activity.ranks[index]] = index;
        }
    }

    SampledTime charge() && {
        for (const RunSample& sample : profile_.samples) {
            add(sample);
        }
        drop_work_for_no_file();
        add_rest_of_lines();
        add_short_commands();
        std::ranges::stable_sort(time_.charges, {},
                                 [](const Charge& charge) { return std::pair(charge.file, charge.rank); });
        for (const Charge& charge : time_.charges) {
            if (charge.is_timed()) {
                continue;
            }
            FileUse& file = activity_.files[charge.file];
            if (file.sampled_count == 0 || activity_.sampled.back().rank != charge.rank) {
                file.first_sampled =
                    file.sampled_count == 0 ? static_cast<std::uint32_t>(activity_.sampled.size()) : file.first_sampled;
                ++file.sampled_count;
                activity_.sampled.push_back({charge.rank, {}});
            }
            activity_.sampled.back().time.*part_of(charge.work) += charge.sample->seconds;
            file.amounts[Amount::top_layer_seconds] += charge.sample->seconds;
        }
        return std::move(time_);
    }

private:
    [[nodiscard]] bool writes_for_others(std::optional<std::uint32_t> index, std::uint32_t rank) const {
        if (!index || !activity_.ranks_are_comparable || activity_.processes < 2) {
            return false;
        }
        const Amounts& amounts = activity_.files[*index].amounts;
        return amounts[Amount::bytes_written] > amounts[Amount::bytes] / 2 && written_by(rank) >= writer_share;
    }

    /// Its share of all data that the job writes.
    [[nodiscard]] double written_by(std::uint32_t rank) const {
        if (written_.empty()) {
            written_.resize(activity_.ranks.size() + 1);
            for (const FileUse& file : activity_.files) {
                const double share = share_of(file.amounts[Amount::bytes_written], file.amounts[Amount::bytes]);
                for (const RankUse& use : activity_.uses_of(file)) {
                    if (file.role == FileRole::data && use.layer == file.balance_layer &&
                        use.rank != RankUse::everyone) {
                        written_[use.rank] += use.bytes * share;
                        written_.back() += use.bytes * share;
                    }
                }
            }
        }
        return share_of(written_[rank], written_.back());
    }

    /// Returns its file, and corrects its work by what the stacks cannot show.
    std::optional<std::uint32_t> settle(Charge& charge) {
        const RunSample::State& state = charge.sample->state;
        const std::optional<std::uint32_t> last = files_[state.last_file];
        const std::optional<std::uint32_t> data = files_[state.data_file];
        if (state.is_in_call) {
            const bool is_formatting = charge.work == Work::text && state.machine_stack != 0 && !state.is_in_kernel;
            charge.work = is_formatting ? Work::text : Work::none;
            return last;
        }
        if (profile_.mapped_bytes.contains(state.mapped_file)) {
            charge.work = Work::faults;
            return files_[state.mapped_file];
        }
        if (charge.work == Work::imports) {
            return last && activity_.files[*last].role == FileRole::software ? last : software_;
        }
        if (is_in_mpi(charge.work)) {
            const bool is_for_file =
                charge.work == Work::gather || (charge.work == Work::receive && state.is_near_write);
            charge.work = is_for_file && writes_for_others(data, charge.rank) ? Work::gather : Work::mpi;
        }
        return charge.work == Work::compression && state.smaller_file != 0 ? files_[state.smaller_file] : data;
    }

    void add(const RunSample& sample) {
        const RunSample::State& state = sample.state;
        const StackReading reading = stacks_.read(state);
        OtherTime& other = time_.others[sample.rank];
        other.is_loader_worker = other.is_loader_worker || reading.is_in_loader_worker;
        const auto rank = ranks_.find(sample.rank);
        // A library may wait for its own threads, between their turns.
        const bool waits_in_library =
            part_of(reading.work) != nullptr && step(state.script_stack).place.module.ends_with("/threading.py");
        if ((state.is_waiting && !waits_in_library) || rank == ranks_.end()) {
            other.waiting_for_loader +=
                reading.work == Work::loader && !reading.is_in_loader_worker ? sample.seconds : 0;
            return;
        }
        Charge charge{0, rank->second, reading.library, reading.work, &sample, reading.is_slow_compressor};
        const std::optional<std::uint32_t> file = settle(charge);
        other.in_calls += state.is_in_call ? sample.seconds : 0;
        if (file && (state.is_in_call || part_of(charge.work) != nullptr)) {
            charge.file = *file;
            time_.charges.push_back(charge);
        } else if (is_in_mpi(charge.work) && !state.is_in_call) {
            other.in_mpi += sample.seconds;
        } else if (!state.is_in_call) {
            computing_.push_back(charge);
        }
    }

    [[nodiscard]] const StackStep& step(std::uint32_t index) const { return profile_.sampled_run->steps[index]; }

    /// The user's innermost one in Python, or null.
    [[nodiscard]] const CodeAddress* own_line(const Charge& charge) const {
        std::uint32_t index = charge.sample->state.script_stack;
        while (index != 0 && is_installed_script(step(index).place.module)) {
            index = step(index).caller;
        }
        return index == 0 ? nullptr : &step(index).place;
    }

    /// A line that is mostly I/O also spends its other time on that: it frees what the library has made, and
    /// misses the cache after a fault.
    void add_rest_of_lines() {
        struct Line {
            double in_io = 0;
            double in_faults = 0;
            double computing = 0;
            std::optional<Charge> longest;
        };
        std::map<std::pair<std::uint32_t, CodeAddress>, Line> lines;
        for (const Charge& charge : time_.charges) {
            if (const CodeAddress* place = own_line(charge);
                place != nullptr && !charge.is_timed() && charge.work != Work::imports) {
                Line& line = lines[{charge.rank, *place}];
                line.in_io += charge.sample->seconds;
                line.in_faults += charge.work == Work::faults ? charge.sample->seconds : 0;
                line.longest =
                    !line.longest || charge.sample->seconds > line.longest->sample->seconds ? charge : line.longest;
            }
        }
        const auto line_of = [&](const Charge& charge) -> Line& {
            return lines[{charge.rank, own_line(charge) == nullptr ? CodeAddress() : *own_line(charge)}];
        };
        for (const Charge& charge : computing_) {
            line_of(charge).computing += charge.sample->seconds;
        }
        for (const Charge& charge : computing_) {
            if (const Line& line = line_of(charge);
                line.longest && (line.in_io >= 2 * line.computing || line.in_faults >= line.computing / 2)) {
                time_.charges.emplace_back(*line.longest).sample = charge.sample;
            } else {
                time_.others[charge.sample->rank].computing += charge.sample->seconds;
            }
        }
    }

    void add_short_commands() {
        const std::vector<StartedCommand>& commands = profile_.sampled_run->commands;
        const auto is_short = [](const StartedCommand& command) {
            return command.seconds < longest_start * static_cast<double>(command.runs);
        };
        double runs = 0;
        double left = profile_.job.runtime_seconds.value_or(0);
        for (const StartedCommand& command : commands) {
            runs += is_short(command) ? static_cast<double>(command.runs) : 0;
            left -= is_short(command) ? 0 : command.seconds;
        }
        if (runs < least_short_commands || left <= 0 || !software_ || !ranks_.contains(0)) {
            return;
        }
        const double each = std::min(left / runs, longest_start);
        for (std::uint32_t index = 0; index < commands.size(); ++index) {
            if (is_short(commands[index])) {
                time_.starts.push_back({.command = index, .seconds = each * static_cast<double>(commands[index].runs)});
            }
        }
        for (const RunSample& start : time_.starts) {
            time_.charges.push_back({*software_, ranks_[0], nullptr, Work::imports, &start});
        }
    }

    void drop_work_for_no_file() {
        const auto is_conversion = [](const Charge& charge) {
            return !charge.is_timed() &&
                   (charge.work == Work::text || charge.work == Work::objects || charge.work == Work::compression);
        };
        std::map<std::uint32_t, double> seconds;
        for (const Charge& charge : time_.charges) {
            seconds[charge.file] += is_conversion(charge) ? charge.sample->seconds : 0;
        }
        // Each of many small files is sampled by chance, and then stands for the others too.
        std::map<std::uint64_t, std::pair<double, double>> families;
        for (const auto& [file, own] : seconds) {
            families[family_key(activity_.files[file].name)].first += own;
        }
        for (const FileUse& file : activity_.files) {
            if (const auto family = families.find(family_key(file.name)); family != families.end()) {
                family->second.second +=
                    profile_.mapped_bytes.contains(file.id) ? INFINITY : file.amounts[Amount::bytes];
            }
        }
        std::erase_if(time_.charges, [&](const Charge& charge) {
            const auto [time, bytes] = families[family_key(activity_.files[charge.file].name)];
            constexpr double least_telling_seconds = 0.1;
            const bool is_other =
                is_conversion(charge) && time > least_telling_seconds && bytes < time * slowest_conversion;
            if (is_other) {
                computing_.push_back(charge);
            }
            return is_other;
        });
    }

    const Profile& profile_;
    Activity& activity_;
    StackInterpreter stacks_;
    std::unordered_map<RecordId, std::optional<std::uint32_t>> files_;
    std::unordered_map<std::int64_t, std::uint32_t> ranks_;
    /// Any of the program's own files, for imports that no call is near to.
    std::optional<std::uint32_t> software_;
    mutable std::vector<double> written_;
    /// These have no file yet.
    std::vector<Charge> computing_;
    SampledTime time_;
};

} // namespace

std::span<const Charge> SampledTime::of(std::uint32_t file) const {
    return std::ranges::equal_range(charges, file, {}, &Charge::file);
}

double SampledTime::seconds_in(const FileList& files, const std::function<bool(const Charge&)>& counts) const {
    std::map<std::uint32_t, double> by_rank;
    double most = 0;
    for (const std::uint32_t file : files) {
        for (const Charge& charge : of(file)) {
            most = counts(charge) ? std::max(most, by_rank[charge.rank] += charge.sample->seconds) : most;
        }
    }
    return most;
}

double TimeParts::* part_of(Work work) {
    switch (work) {
    case Work::calls:
    case Work::database:
    case Work::combining:
        return &TimeParts::library;
    case Work::text:
    case Work::objects:
    case Work::compression:
    case Work::imports:
        return &TimeParts::conversion;
    case Work::gather:
        return &TimeParts::gather;
    case Work::faults:
        return &TimeParts::faults;
    default:
        return nullptr;
    }
}

SampledTime charge_samples(const Profile& profile, const Libraries& libraries, Activity& activity) {
    return profile.sampled_run == nullptr ? SampledTime() : Charger(profile, libraries, activity).charge();
}

} // namespace iosage::detect
