#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/text_map.h"
#include "core/events.h"
#include "formats/recorder/parquet_process.h"

namespace iosage::recorder {

/// Turns the rows of one of WisIO's files into events.
class ParquetRows {
public:
    using Cells = std::span<const ParquetProcess::Cell>;

    /// Those that `add` expects.
    static std::span<const ParquetColumn> columns();

    ParquetRows(std::string path, Catalogue& catalogue, const EventSink& sink)
        : path_(std::move(path)), catalogue_(catalogue), batcher_(sink) {}

    void add(Cells rows);
    /// Adds the bad rows and the warnings to `report`.
    void finish(PartReport& report);

private:
    struct KnownCall {
        std::uint32_t number = 0;
        bool has_size = false;
        bool has_file = false;
        bool has_lost_size = false;
    };

    void find_tick(Cells rows);
    void add_row(Cells row);
    const KnownCall& call_of(Cells row);
    std::uint32_t thread_of(Cells row);

    std::string path_;
    Catalogue& catalogue_;
    EventBatcher batcher_;
    std::optional<double> tick_seconds_;
    TextMap<KnownCall> library_calls_;
    TextMap<KnownCall> program_calls_;
    TextMap<std::uint32_t> files_;
    TextMap<std::uint32_t> threads_;
    std::string thread_key_;
    std::uint64_t rows_ = 0;
    std::uint64_t bad_rows_ = 0;
    std::string first_bad_row_;
    bool has_lost_sizes_ = false;
};

} // namespace iosage::recorder
