#include "explore/aggregate/cell_table.h"

#include <algorithm>
#include <utility>

#include "base/hash_map.h"

namespace iosage::explore {
namespace {

constexpr std::size_t first_slots = 1024;

bool is_same_place(const Cell& a, const Cell& b) {
    return a.file == b.file && a.thread == b.thread && a.bin == b.bin && a.kind == b.kind;
}

std::uint32_t hash_of(const Cell& cell) {
    const std::uint64_t hash = hash_word(hash_salt, std::uint64_t{cell.file} << 32U | cell.thread);
    return static_cast<std::uint32_t>(hash_word(hash, std::uint64_t{cell.bin} << 32U | cell.kind.word()));
}

} // namespace

CellTable::Slot& CellTable::slot_of(const Cell& cell, std::uint32_t hash) {
    for (std::size_t at = hash;; ++at) {
        Slot& slot = slots_[at & (slots_.size() - 1)];
        if (slot.index == unused || (slot.hash == hash && is_same_place(cells_[slot.index], cell))) {
            return slot;
        }
    }
}

void CellTable::grow() {
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(std::max(first_slots, slots_.size() * 4)))) {
        std::size_t at = slot.hash;
        while (slot.index != unused && slots_[at & (slots_.size() - 1)].index != unused) {
            ++at;
        }
        if (slot.index != unused) {
            slots_[at & (slots_.size() - 1)] = slot;
        }
    }
}

void CellTable::add(const Cell& cell) {
    // Calls come in runs.
    if (last_index_ >= cells_.size() || !is_same_place(cells_[last_index_], cell)) {
        if (cells_.size() * 2 >= slots_.size()) {
            grow();
        }
        const std::uint32_t hash = hash_of(cell);
        Slot& slot = slot_of(cell, hash);
        if (slot.index == unused) {
            last_index_ = static_cast<std::uint32_t>(cells_.size());
            slot = {hash, last_index_};
            cells_.push_back(cell);
            return;
        }
        last_index_ = slot.index;
    }
    Cell& sum = cells_[last_index_];
    add_up(sum.calls, cell.calls);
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
    std::fill(slots_.begin(), slots_.end(), Slot());
}

} // namespace iosage::explore
