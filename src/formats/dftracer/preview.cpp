#include "formats/dftracer/preview.h"

#include <array>

#include "base/text.h"
#include "formats/dftracer/numbers.h"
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

} // namespace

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

} // namespace iosage::dftracer
