#pragma once

#include "core/events.h"
#include "formats/dftracer/line_blocks.h"
#include "formats/dftracer/record.h"

namespace iosage::dftracer {

/// Skips what may stand between the records of a line: blanks, commas, brackets and byte-order marks.
std::string_view skip_framing(std::string_view text);

/// The records of one file. Lines that hold something else are counted and skipped.
class RecordReader {
public:
    explicit RecordReader(const InputFile& file) : lines_(file) { report_.name = file.name(); }

    /// Null at the end. The record stays valid until the next call.
    const Record* next();
    /// Counts the last record's line as bad.
    void reject();

    [[nodiscard]] const std::optional<Error>& damage() const { return lines_.damage(); }
    /// The bad lines and the damage so far.
    [[nodiscard]] PartReport report() const;

private:
    LineBlocks lines_;
    /// What is left of the current block.
    std::string_view rest_;
    /// From the last record's start to the end of its block.
    std::string_view from_record_;
    std::uint64_t line_number_ = 1;
    std::uint64_t last_bad_line_ = 0;
    Record record_;
    PartReport report_;
};

} // namespace iosage::dftracer
