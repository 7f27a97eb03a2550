#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>

#include "base/limits.h"
#include "base/text.h"
#include "base/text_map.h"
#include "base/units.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/recorder/bounds.h"
#include "formats/recorder/damage.h"
#include "formats/recorder/folder.h"
#include "formats/recorder/functions.h"
#include "formats/recorder/parquet_process.h"
#include "formats/recorder/sections.h"
#include "formats/recorder/trace.h"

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

/// Turns the rows of one of WisIO's files into events.
class ParquetRows {
public:
    using Cells = std::span<const ParquetProcess::Cell>;

    /// The bad rows and the warnings go to `report`, which names the file.
    ParquetRows(PartReport& report, Catalogue& catalogue, const EventSink& sink)
        : report_(report), catalogue_(catalogue), batcher_(sink) {}

    void add(Cells rows) {
        find_tick(rows);
        for (; !rows.empty(); rows = rows.subspan(wanted_columns.size())) {
            add_row(rows.first(wanted_columns.size()));
        }
    }

    void finish() {
        batcher_.flush();
        if (has_lost_sizes_) {
            report_.warnings.emplace_back("WisIO's Parquet form lacks the sizes of readv and writev, which count as 0; "
                                          "the raw trace has them");
        }
    }

private:
    struct KnownCall {
        std::uint32_t number = 0;
        bool has_size = false;
        bool has_file = false;
        bool has_lost_size = false;
    };

    /// The file does not state the unit of `tmid`, but has the same moment in seconds, to seven digits.
    void find_tick(Cells rows) {
        // Rounding distorts the length of a tick that is worked out from fewer.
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

    void add_row(Cells row) {
        ++rows_;
        const double middle = static_cast<double>(row[tmid].integer) * tick_seconds_.value_or(default_tick_seconds);
        if (!is_time(middle) || !is_time(row[duration].real) || row[rank].integer < 0 ||
            row[rank].integer >= limits::processes || row[func_id].text.empty()) {
            if (report_.bad_lines++ == 0) {
                report_.first_bad_line = fmt::format("{}:{}: func_id \"{}\", rank {}, tmid {}, duration {}",
                                                     report_.name, rows_, row[func_id].text.substr(0, 40),
                                                     row[rank].integer, row[tmid].integer, row[duration].real);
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

    const KnownCall& call_of(Cells row) {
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

    std::uint32_t thread_of(Cells row) {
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

    PartReport& report_;
    Catalogue& catalogue_;
    EventBatcher batcher_;
    std::optional<double> tick_seconds_;
    TextMap<KnownCall> library_calls_;
    TextMap<KnownCall> program_calls_;
    TextMap<std::uint32_t> files_;
    TextMap<std::uint32_t> threads_;
    std::string thread_key_;
    std::uint64_t rows_ = 0;
    bool has_lost_sizes_ = false;
};

/// The start of a Parquet file's footer, which spells out the names of its columns. It is enough to tell the
/// schemas apart without Arrow. Empty for any other file.
std::string schema_bytes(const std::string& path) {
    constexpr std::uint64_t tail_bytes = 8;
    const Section file(path);
    const Buffer tail = file.slice(file.size() - tail_bytes).read();
    darshan::ByteCursor cursor(tail.view(), false);
    const std::uint64_t footer_bytes = cursor.u32() + tail_bytes;
    if (cursor.rest() != "PAR1" || footer_bytes > file.size()) {
        return "";
    }
    return std::string(file.slice(file.size() - footer_bytes, 16 * KiB).read().view());
}

/// A name is stored after its length.
bool has_column(std::string_view schema, std::string_view name) {
    return contains(schema, static_cast<char>(name.size()) + std::string(name));
}

bool is_parquet_of_calls(const std::string& path) {
    const std::string schema = schema_bytes(path);
    return has_column(schema, "func_id") && has_column(schema, "tstart");
}

void check_schema(const std::string& path) {
    const std::string schema = schema_bytes(path);
    if (has_column(schema, "args_1")) {
        throw Error(ErrorKind::unsupported, path,
                    "this is from Recorder's own recorder2parquet (columns args_1 to args_10), and only WisIO's "
                    "Parquet form can be read",
                    "give the raw trace that it was made from");
    }
    for (const ParquetColumn& column : wanted_columns) {
        if (!has_column(schema, column.name)) {
            throw Error(ErrorKind::unsupported, path,
                        fmt::format("not WisIO's Parquet form of a Recorder trace: it has no column {}", column.name),
                        "give the raw trace that it was made from");
        }
    }
}

class ParquetTrace final : public Trace {
public:
    ParquetTrace(const std::string& path, std::string program)
        : files_(is_folder(path) ? files_ending_in(path, {".parquet"}) : std::vector{path}),
          program_(std::move(program)) {
        info_ = {.source = path, .format = "Recorder Parquet", .has_offsets = false, .has_requested_sizes = true};
        const auto whole = std::ranges::find_if(files_, is_parquet_of_calls);
        check_schema(whole == files_.end() ? path : *whole);
        if (!is_file(program_)) {
            throw parquet_unavailable(path, "this build of iosage lacks it");
        }
    }

    [[nodiscard]] std::vector<std::string> files() const override { return files_; }
    [[nodiscard]] std::size_t part_count() const override { return files_.size(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const std::string& path = files_.at(part);
        std::unique_ptr<ParquetProcess> process = take_process();
        PartReport report{.name = path};
        ParquetRows rows(report, catalogue, sink);
        process->start_file(path, wanted_columns);
        for (auto cells = process->next_rows(); !cells.empty(); cells = process->next_rows()) {
            rows.add(cells);
        }
        note_damage(report, process->damage());
        rows.finish();
        if (!process->damage()) {
            const std::lock_guard lock(mutex_);
            idle_.push_back(std::move(process));
        }
        return report;
    }

private:
    /// Loading Arrow takes longer than reading a small file, so a process serves many.
    std::unique_ptr<ParquetProcess> take_process() const {
        if (const std::lock_guard lock(mutex_); !idle_.empty()) {
            std::unique_ptr<ParquetProcess> process = std::move(idle_.back());
            idle_.pop_back();
            return process;
        }
        return std::make_unique<ParquetProcess>(program_, info_.source);
    }

    std::vector<std::string> files_;
    std::string program_;
    mutable std::mutex mutex_;
    mutable std::vector<std::unique_ptr<ParquetProcess>> idle_;
};

} // namespace

bool is_parquet_trace(const std::string& path) {
    return is_folder(path) ? has_file_like(path, ".parquet", is_parquet_of_calls) : is_parquet_of_calls(path);
}

std::unique_ptr<Trace> open_parquet_trace(const std::string& path) {
    return open_parquet_trace_with(path, parquet_program());
}

std::unique_ptr<Trace> open_parquet_trace_with(const std::string& path, const std::string& program) {
    return std::make_unique<ParquetTrace>(path, program);
}

} // namespace iosage::recorder
