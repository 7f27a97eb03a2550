#include "formats/recorder/parquet_rows.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "base/limits.h"
#include "formats/recorder/bounds.h"
#include "formats/recorder/functions.h"

namespace iosage::recorder {
namespace {

using parquet_protocol::ColumnType;

enum Column : std::size_t {
    proc,
    rank,
    thread_id,
    cat,
    tmid,
    size,
    tstart,
    duration,
    func_id,
    hostname,
    app,
    file_name
};

constexpr auto wanted_columns = std::to_array<ParquetColumn>({
    {ColumnType::integer, "proc"},
    {ColumnType::integer, "rank"},
    {ColumnType::integer, "thread_id"},
    {ColumnType::integer, "cat"},
    {ColumnType::integer, "tmid"},
    {ColumnType::integer, "size"},
    {ColumnType::real, "tstart"},
    {ColumnType::real, "duration"},
    {ColumnType::text, "func_id"},
    {ColumnType::text, "hostname"},
    {ColumnType::text, "app"},
    {ColumnType::text, "file_name"},
});

constexpr std::int64_t program_layer = 4;
constexpr double default_tick_seconds = 1e-7;

/// `proc` is the process id of a run's rank 0, or 1 if unknown. It keeps apart the runs of a workflow.
std::int64_t process_id(std::int64_t run, std::int64_t rank_in_run) {
    return run > 1 && run <= INT32_MAX ? run * limits::processes + rank_in_run : rank_in_run;
}

bool is_time(double seconds) {
    return seconds >= 0 && seconds <= to_seconds(limits::longest_time);
}

} // namespace

std::span<const ParquetColumn> ParquetRows::columns() {
    return wanted_columns;
}

void ParquetRows::add(Cells rows) {
    find_tick(rows);
    for (; !rows.empty(); rows = rows.subspan(wanted_columns.size())) {
        add_row(rows.first(wanted_columns.size()));
    }
}

void ParquetRows::finish(PartReport& report) {
    batcher_.flush();
    report.bad_lines = bad_rows_;
    report.first_bad_line = first_bad_row_;
    if (has_lost_sizes_) {
        report.warnings.emplace_back("WisIO's Parquet form lacks the sizes of readv and writev, which count as 0; "
                                     "the raw trace has them");
    }
}

/// The file does not state the unit of `tmid`, but has the same moment in seconds, to seven digits.
void ParquetRows::find_tick(Cells rows) {
    constexpr std::int64_t enough_ticks = 1000;
    for (; !tick_seconds_ && !rows.empty(); rows = rows.subspan(wanted_columns.size())) {
        const double middle = rows[tstart].real + rows[duration].real / 2;
        if (rows[tmid].integer >= enough_ticks && middle > 0 && is_time(middle)) {
            const double tick = middle / static_cast<double>(rows[tmid].integer);
            const double power_of_ten = std::pow(10, std::round(std::log10(tick)));
            tick_seconds_ = std::abs(tick / power_of_ten - 1) < 0.01 ? power_of_ten : tick;
        }
    }
}

void ParquetRows::add_row(Cells row) {
    ++rows_;
    const double middle = static_cast<double>(row[tmid].integer) * tick_seconds_.value_or(default_tick_seconds);
    if (!is_time(middle) || !is_time(row[duration].real) || row[rank].integer < 0 ||
        row[rank].integer >= limits::processes || row[func_id].text.empty()) {
        if (bad_rows_++ == 0) {
            first_bad_row_ =
                fmt::format("{}:{}: func_id \"{}\", rank {}, tmid {}, duration {}", path_, rows_,
                            row[func_id].text.substr(0, 40), row[rank].integer, row[tmid].integer, row[duration].real);
        }
        return;
    }
    const KnownCall& call = call_of(row);
    Event event;
    event.duration = bounded_time(row[duration].real);
    // `tstart` has only seven digits, and time bins go by the middle.
    event.start = bounded_time(middle) - event.duration / 2;
    event.size = call.has_size ? bounded_size(row[size].integer) : 0;
    event.thread = thread_of(row);
    event.call = call.number;
    if (const std::string_view path = row[file_name].text; call.has_file && path != "UNKNOWN") {
        event.file = files_.entry({path}, [&] { return catalogue_.add_file(path); });
    }
    has_lost_sizes_ = has_lost_sizes_ || call.has_lost_size;
    batcher_.add(event);
}

const ParquetRows::KnownCall& ParquetRows::call_of(Cells row) {
    const std::string_view name = row[func_id].text;
    const bool is_of_program = row[cat].integer == program_layer;
    const auto describe = [&] {
        const std::uint32_t number = catalogue_.add_call(name, is_of_program ? EventLayer::region : layer_of(name));
        // For these five, the converter takes the wrong argument.
        const bool has_lost_size = name == "readv" || name == "writev";
        const bool has_file = name != "fcntl" && name != "rmdir" && name != "chmod";
        return KnownCall{number, is_transfer(catalogue_.call(number).operation) && !has_lost_size, has_file,
                         has_lost_size};
    };
    return (is_of_program ? program_calls_ : library_calls_).entry({name}, describe);
}

std::uint32_t ParquetRows::thread_of(Cells row) {
    const std::array numbers{process_id(row[proc].integer, row[rank].integer), row[thread_id].integer};
    thread_key_.assign(reinterpret_cast<const char*>(numbers.data()), sizeof numbers).append(row[hostname].text);
    const auto add_thread = [&] {
        const std::uint32_t process = catalogue_.add_process(row[hostname].text, numbers[0]);
        catalogue_.set_rank(process, row[rank].integer);
        catalogue_.set_application(process, row[app].text);
        return catalogue_.add_thread(process, row[thread_id].integer);
    };
    return threads_.entry({thread_key_}, add_thread);
}

} // namespace iosage::recorder
