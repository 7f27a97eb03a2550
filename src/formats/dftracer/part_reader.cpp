#include "formats/dftracer/part_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.h"
#include "base/secrets.h"
#include "base/text.h"
#include "formats/dftracer/numbers.h"
#include "formats/dftracer/processes.h"
#include "formats/dftracer/record_reader.h"

namespace iosage::dftracer {
namespace {

/// O_APPEND on Linux, where the trace was taken.
constexpr std::int64_t append_flag = 02000;

std::int64_t to_offset(std::optional<std::int64_t> number, std::int64_t least) {
    return number && *number >= least && *number <= limits::largest_transfer ? *number : unknown_offset;
}

std::int32_t to_descriptor(std::optional<std::int64_t> number) {
    return number && *number >= 0 && *number <= INT32_MAX ? static_cast<std::int32_t>(*number) : -1;
}

/// Of an fread or fwrite. An aggregate whose item size varied leaves only the mean.
std::optional<std::int64_t> item_size(const Record& record, std::uint32_t calls) {
    if (record.has(Field::item_size_sum)) {
        const auto sum = read_number(record[Field::item_size_sum]);
        return sum ? std::optional(*sum / calls) : std::nullopt;
    }
    return record.has(Field::item_size) ? read_number(record[Field::item_size]) : 1;
}

/// An aggregate has the sum of a value that varied, and otherwise the value.
std::optional<std::int64_t> total_of(const Record& record, Field each, Field sum, std::uint32_t calls) {
    if (record.has(sum)) {
        return read_number(record[sum]);
    }
    const std::optional<std::int64_t> value = record.has(each) ? read_number(record[each]) : 0;
    return value ? multiply(*value, calls) : std::nullopt;
}

/// What `ret` holds differs from one stream function to the next.
std::optional<std::int64_t> stream_bytes(const Record& record, std::string_view name, const Event& event) {
    const auto is = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    if (is("fread") || is("fwrite")) {
        const auto items = total_of(record, Field::result, Field::result_sum, event.count);
        const auto each = items > 0 ? item_size(record, event.count) : 1;
        return items && each ? multiply(*items, *each) : std::nullopt;
    }
    if (is("getw") || is("putw")) {
        // The word that was read may itself be negative.
        return read_number(record[Field::result]) == -1 ? 0 : std::int64_t{4} * event.count;
    }
    // For scanf it is the number of fields, and the bytes are not recorded.
    if (event.failed || is("scanf")) {
        return 0;
    }
    if (is("getc") || is("putc")) {
        // Among an aggregate's calls, one is taken to have met the end of the file if any did.
        return std::int64_t{event.count} - (read_number(record[Field::result_least]).value_or(0) < 0 ? 1 : 0);
    }
    if (is("puts") || is("gets")) {
        const auto length = total_of(record, Field::text_length, Field::text_length_sum, event.count);
        const std::int64_t line_ends = name == "puts" ? event.count : 0;
        return length ? std::optional(std::min(*length, limits::largest_transfer + 1) + line_ends) : std::nullopt;
    }
    return total_of(record, Field::result, Field::result_sum, event.count);
}

bool read_transfer(const Record& record, const Call& call, Event& event) {
    const std::optional<std::int64_t> size = call.layer == EventLayer::stdio
                                                 ? stream_bytes(record, call.name, event)
                                                 : total_of(record, Field::result, Field::result_sum, event.count);
    if (!size || *size > limits::largest_transfer) {
        return false;
    }
    event.size = std::max<std::int64_t>(*size, 0);
    if (event.count == 1) {
        event.offset = to_offset(read_number(record[Field::offset]), 0);
    }
    return true;
}

void read_seek(const Record& record, const Call& call, std::optional<std::int64_t> result, Event& event) {
    if (event.failed || event.count > 1) {
        return;
    }
    if (call.layer == EventLayer::posix && result) {
        event.offset = to_offset(result, 0);
    } else if (call.name == "rewind") {
        event.offset = 0;
    } else if (const auto whence = read_number(record[Field::whence]); whence && *whence >= 0 && *whence <= 2) {
        event.whence = static_cast<Whence>(*whence);
        event.offset = to_offset(read_number(record[Field::offset]), *whence == 0 ? 0 : -limits::largest_transfer);
    }
}

/// Sets an event's size, offset, descriptor and flags from the arguments of its call; its count must be set already.
/// Returns false if the size is no number or passes the limit.
bool read_call_arguments(const Record& record, const Call& call, Event& event) {
    if (call.layer >= EventLayer::compute) {
        return true;
    }
    const std::optional<std::int64_t> result = read_number(record[Field::result]);
    event.failed = result.value_or(0) < 0;
    // Above the storage layer, `ret` is a status or a handle and not a size.
    if (!is_storage(call.layer)) {
        return true;
    }
    const bool is_open = call.operation == Operation::open;
    // Only fdopen and fileno would give a stream a descriptor, which its other calls then lack.
    if (call.layer == EventLayer::posix) {
        event.descriptor = to_descriptor(is_open ? result : read_number(record[Field::descriptor]));
    }
    if (is_open) {
        event.appends = call.layer == EventLayer::stdio
                            ? record[Field::mode].starts_with('a')
                            : (read_number(record[Field::flags]).value_or(0) & append_flag) != 0;
    } else if (call.operation == Operation::seek) {
        read_seek(record, call, result, event);
    }
    return !is_transfer(call.operation) || read_transfer(record, call, event);
}

EventLayer layer_of(std::string_view name, std::string_view category) {
    const std::string lower_category = lower_case(category);
    for (const EventLayer layer : {EventLayer::posix, EventLayer::stdio, EventLayer::mpiio, EventLayer::hdf5,
                                   EventLayer::mpi, EventLayer::compute}) {
        if (lower_category == name_of(layer)) {
            return layer;
        }
    }
    const std::string lower_name = lower_case(name);
    return lower_name == "compute" || lower_name.ends_with(".compute") ? EventLayer::compute : EventLayer::region;
}

class PartReader {
public:
    PartReader(const PartSettings& settings, const TraceHashes& hashes, Catalogue& catalogue, const EventSink& sink)
        : settings_(settings), catalogue_(catalogue), hashes_(&hashes), processes_(catalogue, hashes_), events_(sink) {}

    PartReport read(const InputFile& file) {
        RecordReader records(file);
        while (const Record* record = records.next()) {
            if (!add(*record)) {
                records.reject();
            }
        }
        events_.flush();
        PartReport report = records.report();
        report.is_cut_short = report.is_cut_short || processes_.has_unfinished();
        if (has_distant_events_) {
            report.warnings.push_back(fmt::format("{}: events more than a year from the trace's start were skipped; "
                                                  "check that the files come from one job",
                                                  file.name()));
        }
        if (has_io_ && !has_io_arguments_ && settings_.warns_of_no_arguments) {
            report.warnings.push_back(fmt::format("{}: {}", file.name(), no_arguments_warning));
        }
        return report;
    }

private:
    struct KnownCall {
        std::uint32_t number = 0;
        const Call* call = nullptr;
        bool is_tracers_own = false;
    };

    /// False for a record that makes no sense.
    bool add(const Record& record) {
        switch (record.kind()) {
        case RecordKind::event:
        case RecordKind::aggregate:
            return add_event(record);
        case RecordKind::metadata:
            add_metadata(record);
            return true;
        case RecordKind::counter:
            return true;
        case RecordKind::unknown:
            break;
        }
        return false;
    }

    void add_metadata(const Record& record) {
        if (const auto kind = defined_hash(record)) {
            hashes_.define(*kind, record);
            if (*kind == HashKind::host) {
                processes_.note_host(record);
            }
        } else if (record[Field::name] == "PR") {
            processes_.note_property(record);
        }
    }

    bool add_event(const Record& record) {
        Event event;
        if (record[Field::name].empty() || !read_start(record, event) || !read_duration(record, event)) {
            return false;
        }
        const KnownCall& known = call_of(record);
        if (!read_call_arguments(record, *known.call, event)) {
            return false;
        }
        const std::optional<std::uint32_t> thread = processes_.thread_of(record);
        if (!thread) {
            return false;
        }
        event.thread = *thread;
        event.call = known.number;
        event.file = file_of(record);
        if (known.is_tracers_own) {
            note_start_or_end(record, *thread);
        } else if (!has_io_arguments_ && is_storage(known.call->layer) && known.call->operation != Operation::none) {
            has_io_ = true;
            has_io_arguments_ = event.file != Catalogue::no_file || record.has(Field::result) ||
                                record.has(Field::result_sum) || record.has(Field::text_length) ||
                                record.has(Field::text_length_sum);
        }
        events_.add(event);
        return true;
    }

    bool read_start(const Record& record, Event& event) {
        const std::optional<Nanoseconds> time = read_number(record[Field::time], settings_.unit);
        if (!time) {
            return false;
        }
        if (__builtin_sub_overflow(*time, settings_.origin, &event.start) || event.start < -limits::longest_time ||
            event.start > limits::longest_time) {
            has_distant_events_ = true;
            return false;
        }
        return true;
    }

    bool read_duration(const Record& record, Event& event) const {
        const std::optional<Nanoseconds> duration = record.kind() == RecordKind::aggregate
                                                        ? read_aggregate(record, event)
                                                        : read_number(record[Field::duration], settings_.unit);
        // A clock that is set back during a call makes its duration negative.
        event.duration = std::max<Nanoseconds>(duration.value_or(0), 0);
        return duration && event.duration <= limits::longest_time;
    }

    /// Sets the count, and returns the time of all the calls.
    std::optional<Nanoseconds> read_aggregate(const Record& record, Event& event) const {
        const std::int64_t calls = record.has(Field::calls) ? read_number(record[Field::calls]).value_or(0) : 1;
        if (calls < 1 || calls > UINT32_MAX) {
            return std::nullopt;
        }
        event.count = static_cast<std::uint32_t>(calls);
        if (record.has(Field::duration_sum)) {
            return read_number(record[Field::duration_sum], settings_.unit);
        }
        const Field each = record.has(Field::duration_each) ? Field::duration_each : Field::duration;
        return record.has(each) ? read_number(record[each], settings_.unit * calls) : 0;
    }

    const KnownCall& call_of(const Record& record) {
        const std::string_view name = record[Field::name];
        const std::string_view category = record[Field::category];
        return calls_.entry({name, category}, [&] {
            const std::uint32_t number = catalogue_.add_call(name, layer_of(name, category));
            return KnownCall{number, &catalogue_.call(number), is_tracer_category(category)};
        });
    }

    /// Where openat names two files, the other one is the folder that it starts from.
    std::uint32_t file_of(const Record& record) {
        if (record.has(Field::path_hash) || record.has(Field::file_hash)) {
            const Field field = record.has(Field::path_hash) ? Field::path_hash : Field::file_hash;
            FileHashes::Meaning& path = hashes_.meaning(HashKind::file, record[field]);
            return path.number ? *path.number : path.number.emplace(add_file(record, path.text));
        }
        const std::string_view path = record[record.has(Field::path_name) ? Field::path_name : Field::file_name];
        return path.empty() ? Catalogue::no_file : named_files_.entry({path}, [&] { return add_file(record, path); });
    }

    /// The file of popen is its command.
    std::uint32_t add_file(const Record& record, std::string_view path) {
        return record[Field::name] == "popen" ? catalogue_.add_file(command_without_secrets(path))
                                              : catalogue_.add_file(path);
    }

    void note_start_or_end(const Record& record, std::uint32_t thread) {
        if (record[Field::name] == "start") {
            processes_.note_start(record, thread);
        } else if (record[Field::name] == "end") {
            processes_.note_end(thread);
        }
    }

    PartSettings settings_;
    Catalogue& catalogue_;
    FileHashes hashes_;
    Processes processes_;
    EventBatcher events_;
    TextMap<KnownCall, 2> calls_;
    TextMap<std::uint32_t> named_files_;
    bool has_distant_events_ = false;
    bool has_io_ = false;
    bool has_io_arguments_ = false;
};

} // namespace

PartReport read_events(const InputFile& file, const PartSettings& settings, const TraceHashes& hashes,
                       Catalogue& catalogue, const EventSink& sink) {
    return PartReader(settings, hashes, catalogue, sink).read(file);
}

} // namespace iosage::dftracer
