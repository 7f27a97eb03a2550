#pragma once

#include <optional>
#include <string_view>

#include "base/error.h"
#include "base/units.h"
#include "formats/files.h"

namespace iosage::dftracer {

/// The text of a plain or compressed file, in blocks of whole lines. Unlike a LineReader, it copies no line and pads
/// each block for the scanner.
class LineBlocks {
public:
    explicit LineBlocks(const InputFile& file) : content_(file) {}

    /// Ends with LF, and stays valid until the next call; empty at the end. Of a line that passes the limit, only
    /// the start is given.
    std::string_view next();

    /// The last block is a line that had no LF of its own.
    [[nodiscard]] bool ended_within_line() const { return ended_within_line_; }
    /// What kept the compressed data from being read to its end.
    [[nodiscard]] const std::optional<Error>& damage() const { return damage_; }

private:
    std::size_t read_more();
    void drop_front(std::size_t count);
    void skip_rest_of_line();
    std::string_view hand_out(std::size_t count);

    formats::UnpackingStream content_;
    Buffer text_;
    std::size_t handed_out_ = 0;
    /// Starts small, because a preview needs only a few lines.
    std::size_t read_bytes_ = 4 * KiB;
    bool is_within_long_line_ = false;
    bool ended_within_line_ = false;
    std::optional<Error> damage_;
};

} // namespace iosage::dftracer
