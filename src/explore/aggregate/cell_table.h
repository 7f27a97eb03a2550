#pragma once

#include <vector>

#include "core/events.h"

namespace iosage::explore {

/// What sets calls apart within a file, thread and time bin: their function, size class and marks, in one word.
class CallKind {
public:
    static constexpr std::uint32_t most_calls = 1U << 26U;

    CallKind() = default;
    CallKind(std::uint32_t call, std::size_t size_bin, bool is_random, bool has_failed)
        : word_(call << 6U | static_cast<std::uint32_t>(size_bin) << 2U | (is_random ? 2U : 0U) |
                (has_failed ? 1U : 0U)) {}

    [[nodiscard]] std::uint32_t call() const { return word_ >> 6U; }
    [[nodiscard]] std::size_t size_bin() const { return word_ >> 2U & 15U; }
    /// At most 100 KiB.
    [[nodiscard]] bool is_small() const { return size_bin() <= 3; }
    [[nodiscard]] bool is_random() const { return (word_ & 2U) != 0; }
    [[nodiscard]] bool has_failed() const { return (word_ & 1U) != 0; }
    [[nodiscard]] std::uint32_t word() const { return word_; }

    bool operator==(const CallKind&) const = default;

private:
    std::uint32_t word_ = 0;
};

/// The calls of one kind, by one thread, on one file, in one time bin. A call counts where it starts; its time
/// and bytes are shared among the time bins that it spans.
struct Cell {
    std::uint32_t thread = 0;
    std::uint32_t file = 0;
    std::uint32_t bin = 0;
    CallKind kind;
    std::int64_t calls = 0;
    Nanoseconds time = 0;
    std::int64_t bytes = 0;
};

/// Sums cells up. Its time bins double on demand, which gives the same sums whenever it happens; so tables can be
/// filled on any number of threads and merged in any order.
class CellTable {
public:
    /// `cell.bin` is in the table's present time bins.
    void add(const Cell& cell);
    /// Makes each time bin 2 to that power of the finest, if it is not that long already.
    void widen_to(unsigned doublings);
    /// Empties the table, but keeps its time bins.
    void clear();

    [[nodiscard]] unsigned doublings() const { return doublings_; }
    [[nodiscard]] const std::vector<Cell>& cells() const { return cells_; }
    std::vector<Cell> take() { return std::move(cells_); }

private:
    static constexpr std::uint32_t unused = UINT32_MAX;

    /// With the hash at hand, neither a collision nor growing has to look at a cell. A HashMap needs three times
    /// the memory, and 40% more time for tables of 30,000 cells or more.
    struct Slot {
        std::uint32_t hash = 0;
        std::uint32_t index = unused;
    };

    Slot& slot_of(const Cell& cell, std::uint32_t hash);
    void grow();

    std::vector<Cell> cells_;
    std::vector<Slot> slots_;
    std::uint32_t last_index_ = 0;
    unsigned doublings_ = 0;
};

} // namespace iosage::explore
