#include "formats/recorder/parquet_trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/text.h"
#include "base/units.h"
#include "formats/darshan/byte_cursor.h"
#include "formats/recorder/damage.h"
#include "formats/recorder/folder.h"
#include "formats/recorder/parquet_process.h"
#include "formats/recorder/parquet_rows.h"
#include "formats/recorder/sections.h"

namespace iosage::recorder {
namespace {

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
    for (const ParquetColumn& column : ParquetRows::columns()) {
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
        : info_{.source = path, .format = "Recorder Parquet", .has_offsets = false, .has_requested_sizes = true},
          files_(is_folder(path) ? files_ending_in(path, {".parquet"}) : std::vector{path}),
          program_(std::move(program)) {
        const auto whole = std::ranges::find_if(files_, is_parquet_of_calls);
        check_schema(whole == files_.end() ? path : *whole);
        if (!is_file(program_)) {
            throw parquet_unavailable(path, "this build of iosage lacks it");
        }
    }

    [[nodiscard]] const TraceInfo& info() const override { return info_; }
    [[nodiscard]] std::vector<std::string> files() const override { return files_; }
    [[nodiscard]] std::size_t part_count() const override { return files_.size(); }

    PartReport read_part(std::size_t part, Catalogue& catalogue, const EventSink& sink) const override {
        const std::string& path = files_.at(part);
        std::unique_ptr<ParquetProcess> process = take_process();
        ParquetRows rows(path, catalogue, sink);
        process->start_file(path, ParquetRows::columns());
        for (auto cells = process->next_rows(); !cells.empty(); cells = process->next_rows()) {
            rows.add(cells);
        }
        PartReport report = report_on(path, process->damage());
        rows.finish(report);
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

    TraceInfo info_;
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
