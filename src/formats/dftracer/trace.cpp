#include "formats/dftracer/trace.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/error.h"
#include "base/text.h"
#include "base/units.h"
#include "formats/dftracer/numbers.h"
#include "formats/dftracer/part_reader.h"
#include "formats/dftracer/processes.h"
#include "formats/dftracer/record_reader.h"

namespace iosage::dftracer {
namespace {

struct Unit {
    std::string_view name;
    Nanoseconds length;
};
constexpr auto units = std::to_array<Unit>({{"ns", 1}, {"us", 1000}, {"ms", 1'000'000}, {"sec", 1'000'000'000}});

/// A region can lack arguments in a trace that has them, so one event does not settle it.
constexpr std::size_t events_to_sample = 64;

/// The years 2001 to 2128, in which no two units can be confused.
bool is_epoch_time(Nanoseconds time) {
    return time >= 1'000'000'000 * nanoseconds_per_second && time < 5'000'000'000 * nanoseconds_per_second;
}

std::optional<Nanoseconds> unit_by_size(std::string_view time) {
    for (const Unit& unit : units) {
        if (is_epoch_time(read_number(time, unit.length).value_or(0))) {
            return unit.length;
        }
    }
    return std::nullopt;
}

std::optional<Nanoseconds> stated_unit(const Record& record) {
    constexpr std::string_view key = "time_metric";
    std::string_view name;
    if (record.kind() == RecordKind::metadata && record[Field::label] == key) {
        name = record[Field::value];
    } else if (const std::string_view settings = record[Field::configuration]; contains(settings, key)) {
        // What follows the key is `":"NS"`.
        const std::vector<std::string_view> pieces = split(settings.substr(settings.find(key)), '"');
        name = pieces.size() > 2 ? pieces[2] : "";
    }
    for (const Unit& unit : units) {
        if (lower_case(name) == unit.name) {
            return unit.length;
        }
    }
    return std::nullopt;
}

/// What the start of a file tells about the rest.
struct Preview {
    /// The length of the file's unit of time.
    Nanoseconds unit = 1000;
    /// Of the first event; empty if there is none.
    std::optional<Nanoseconds> first_time;
    bool counts_from_epoch = false;
    std::string command;
    /// Empty if the file has no events but the tracer's own.
    std::optional<bool> has_arguments;
    std::optional<Error> damage;
};

class Previewer {
public:
    void add(const Record& record) {
        if (!stated_unit_) {
            stated_unit_ = stated_unit(record);
        }
        if (defined_hash(record) == HashKind::text) {
            hashes_.define(HashKind::text, record);
        } else if (record.kind() == RecordKind::event || record.kind() == RecordKind::aggregate) {
            add_time(record[Field::time]);
            add_event(record);
        }
    }

    [[nodiscard]] bool has_seen_enough() const {
        return epoch_unit_ && (preview_.has_arguments.value_or(false) || events_ >= events_to_sample);
    }

    Preview finish() {
        preview_.unit = stated_unit_.value_or(epoch_unit_.value_or(preview_.unit));
        preview_.first_time = read_number(first_time_, preview_.unit);
        preview_.counts_from_epoch = is_epoch_time(preview_.first_time.value_or(0));
        return preview_;
    }

private:
    /// An epoch time replaces any other, so that one damaged line cannot move the origin by decades.
    void add_time(std::string_view time) {
        if (!epoch_unit_) {
            epoch_unit_ = unit_by_size(time);
            if (epoch_unit_ || (first_time_.empty() && read_number(time, preview_.unit).value_or(-1) >= 0)) {
                first_time_ = time;
            }
        }
    }

    void add_event(const Record& record) {
        ++events_;
        if (!is_tracer_category(record[Field::category])) {
            preview_.has_arguments = preview_.has_arguments.value_or(false) || record.has(Field::arguments);
        } else if (record[Field::name] == "start" && preview_.command.empty()) {
            preview_.command = command_of(record, hashes_);
        }
    }

    Preview preview_;
    FileHashes hashes_;
    std::optional<Nanoseconds> stated_unit_;
    std::optional<Nanoseconds> epoch_unit_;
    std::string first_time_;
    std::size_t events_ = 0;
};

/// Reads a few lines. Only a file whose times do not count from the epoch is read to its end, where the unit stands.
Preview preview_file(const InputFile& file) {
    RecordReader records(file);
    Previewer previewer;
    for (const Record* record = nullptr; !previewer.has_seen_enough() && (record = records.next()) != nullptr;) {
        previewer.add(*record);
    }
    Preview preview = previewer.finish();
    preview.damage = records.damage();
    return preview;
}

/// Puts the file that sets the origin first.
bool starts_before(const Preview& a, const Preview& b) {
    return std::tuple(!a.first_time, !a.counts_from_epoch, a.first_time) <
           std::tuple(!b.first_time, !b.counts_from_epoch, b.first_time);
}

class DftracerTrace final : public Trace {
public:
    DftracerTrace(const std::vector<formats::LazyFile>& files, std::string source) : files_(files), hashes_(files_) {
        info_.source = std::move(source);
        info_.format = "DFTracer";
        std::vector<Preview> previews;
        for (const formats::LazyFile& file : files_) {
            units_.push_back(previews.emplace_back(preview_file(*file.open())).unit);
            paths_.push_back(file.path);
        }
        std::stable_sort(previews.begin(), previews.end(), starts_before);
        set_origin(previews);
        describe(previews);
    }

    [[nodiscard]] std::vector<std::string> files() const override { return paths_; }
    [[nodiscard]] std::size_t part_count() const override { return units_.size(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const PartSettings settings{units_.at(part), origin_, !lacks_arguments_};
        return read_events(*files_[part].open(), settings, hashes_, catalogue, sink);
    }

private:
    void set_origin(const std::vector<Preview>& previews) {
        const std::optional<Nanoseconds> first_time = previews.empty() ? std::nullopt : previews.front().first_time;
        if (!first_time) {
            throw no_events_error(previews);
        }
        origin_ = *first_time;
        if (previews.front().counts_from_epoch) {
            info_.job.start_time = to_seconds(origin_);
        }
    }

    [[nodiscard]] Error no_events_error(const std::vector<Preview>& previews) const {
        for (const Preview& preview : previews) {
            if (preview.damage) {
                return *preview.damage;
            }
        }
        return {ErrorKind::invalid, info_.source, "the DFTracer trace holds no events",
                "check that the job ran with DFTRACER_ENABLE=1, and that DFTRACER_DATA_DIR covers its files"};
    }

    void describe(const std::vector<Preview>& previews) {
        const auto any_file = [&](bool has_arguments) {
            return std::ranges::any_of(previews,
                                       [&](const Preview& preview) { return preview.has_arguments == has_arguments; });
        };
        lacks_arguments_ = any_file(false) && !any_file(true);
        if (lacks_arguments_) {
            info_.has_offsets = false;
            info_.warnings.emplace_back(no_arguments_warning);
        }
        const auto with_command =
            std::ranges::find_if(previews, [](const Preview& preview) { return !preview.command.empty(); });
        if (with_command != previews.end()) {
            info_.job.command = with_command->command;
        }
    }

    std::vector<formats::LazyFile> files_;
    std::vector<std::string> paths_;
    TraceHashes hashes_;
    std::vector<Nanoseconds> units_;
    Nanoseconds origin_ = 0;
    bool lacks_arguments_ = false;
};

} // namespace

bool looks_like_trace(std::string_view head) {
    std::string_view text = skip_framing(head);
    while (text.starts_with('\n')) {
        text = skip_framing(text.substr(1));
    }
    if (!text.starts_with('{')) {
        return false;
    }
    const InputFile file = InputFile::from_bytes("", text.substr(0, 64 * KiB));
    RecordReader records(file);
    const Record* first = records.next();
    return first != nullptr && first->kind() != RecordKind::unknown && first->has(Field::name) &&
           first->has(Field::category) && first->has(Field::process);
}

std::unique_ptr<Trace> open_trace(const std::vector<formats::LazyFile>& files, std::string source) {
    return std::make_unique<DftracerTrace>(files, std::move(source));
}

} // namespace iosage::dftracer
