#include "explore/cell_table.h"

#include <algorithm>
#include <utility>

namespace iosage {
namespace {

constexpr std::size_t first_slots = 1024;

bool is_same_place(const Cell& a, const Cell& b) {
    return a.file == b.file && a.thread == b.thread && a.bin == b.bin && a.kind == b.kind;
}

} // namespace

std::uint32_t& CellTable::slot_of(const Cell& cell) {
    std::uint64_t hash = (std::uint64_t{cell.file} << 32U | cell.thread) * 0x9E3779B97F4A7C15U;
    hash = ((hash ^ hash >> 32U) + (std::uint64_t{cell.bin} << 32U | cell.kind.word())) * 0xD6E8FEB86659FD93U;
    for (std::size_t slot = hash >> 32U;; ++slot) {
        std::uint32_t& index = slots_[slot & (slots_.size() - 1)];
        if (index == unused || is_same_place(cells_[index], cell)) {
            return index;
        }
    }
}

void CellTable::add(const Cell& cell) {
    if (cells_.size() * 2 >= slots_.size()) {
        slots_.assign(std::max(first_slots, slots_.size() * 2), unused);
        for (std::size_t index = 0; index < cells_.size(); ++index) {
            slot_of(cells_[index]) = static_cast<std::uint32_t>(index);
        }
    }
    std::uint32_t& index = slot_of(cell);
    if (index == unused) {
        index = static_cast<std::uint32_t>(cells_.size());
        cells_.push_back(cell);
        return;
    }
    Cell& sum = cells_[index];
    sum.calls += cell.calls;
    add_up(sum.time, cell.time);
    add_up(sum.bytes, cell.bytes);
}

void CellTable::widen_to(unsigned doublings) {
    if (doublings <= doublings_) {
        return;
    }
    const unsigned shift = doublings - std::exchange(doublings_, doublings);
    const std::vector<Cell> narrow = cells_;
    clear();
    for (Cell cell : narrow) {
        cell.bin = static_cast<std::uint32_t>(std::uint64_t{cell.bin} >> shift);
        add(cell);
    }
}

void CellTable::clear() {
    cells_.clear();
    std::fill(slots_.begin(), slots_.end(), unused);
}

} // namespace iosage
