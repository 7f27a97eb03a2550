#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "base/buffer.h"
#include "core/module.h"

namespace iosage::inline core {

using RecordId = std::uint64_t;
using Word = std::uint64_t;

/// The rank of a record that sums a file's counters over all ranks.
inline constexpr std::int64_t shared_rank = -1;

inline Word integer_word(std::int64_t value) {
    return static_cast<Word>(value);
}
inline Word real_word(double value) {
    return std::bit_cast<Word>(value);
}

/// A view of one file's counters at one layer, for one rank or for all. -1 means "not measured".
class Record {
public:
    explicit Record(const Word* words) : words_(words) {}

    [[nodiscard]] RecordId id() const { return words_[id_word]; }
    [[nodiscard]] std::int64_t rank() const { return integer(rank_word); }
    [[nodiscard]] bool is_shared() const { return rank() == shared_rank; }

    [[nodiscard]] Word word(std::size_t counter) const { return words_[counter]; }
    [[nodiscard]] std::int64_t integer(std::size_t counter) const { return static_cast<std::int64_t>(words_[counter]); }
    [[nodiscard]] double real(std::size_t counter) const { return std::bit_cast<double>(words_[counter]); }

    /// An integer counter for use in sums: unmeasured and negative values count as nothing.
    [[nodiscard]] double amount(std::size_t counter) const {
        return integer(counter) > 0 ? static_cast<double>(integer(counter)) : 0;
    }
    /// The same for a timer, where what no job could reach counts as nothing too.
    [[nodiscard]] double seconds(std::size_t counter) const {
        return real(counter) > 0 && real(counter) < impossible_seconds ? real(counter) : 0;
    }

    static constexpr double impossible_seconds = 1e15;

private:
    friend class RecordTable;

    const Word* words_;
};

/// The records of one fixed-size module, laid out as in the newest log format so that a current log
/// needs no conversion.
class RecordTable {
public:
    class Iterator {
    public:
        Iterator(const Word* words, std::size_t stride) : words_(words), stride_(stride) {}
        Record operator*() const { return Record(words_); }
        Iterator& operator++() {
            words_ += stride_;
            return *this;
        }
        bool operator==(const Iterator&) const = default;

    private:
        const Word* words_;
        std::size_t stride_;
    };

    explicit RecordTable(Module module = Module::posix) : module_(module), stride_(info(module).record_words()) {}
    /// Takes over whole records in the machine's byte order.
    RecordTable(Module module, Buffer records) : RecordTable(module) { storage_ = std::move(records); }

    [[nodiscard]] Module module() const { return module_; }
    [[nodiscard]] std::size_t size() const { return storage_.size() / (stride_ * sizeof(Word)); }
    [[nodiscard]] bool empty() const { return storage_.size() == 0; }
    [[nodiscard]] Record operator[](std::size_t index) const { return Record(words() + index * stride_); }
    [[nodiscard]] Iterator begin() const { return {words(), stride_}; }
    [[nodiscard]] Iterator end() const { return {words() + size() * stride_, stride_}; }

    /// The words stay valid until the next append.
    std::span<Word> edit(std::size_t index) {
        return {reinterpret_cast<Word*>(storage_.data()) + index * stride_, stride_};
    }
    std::span<Word> append(Record record);
    void reserve(std::size_t more_records) { storage_.spare(more_records * stride_ * sizeof(Word)); }
    /// Appends a record whose counters are all zero.
    std::span<Word> append(RecordId id, std::int64_t rank);

private:
    [[nodiscard]] const Word* words() const { return reinterpret_cast<const Word*>(storage_.data()); }

    Module module_;
    std::size_t stride_;
    Buffer storage_;
};

/// A record whose counters are all "not measured".
std::vector<Word> unmeasured_record(Module module);

} // namespace iosage::inline core
