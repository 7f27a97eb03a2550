#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct sqlite3_value;

namespace iosage::sqlite {

/// Copies of a statement's rows, for another thread than the one that reads them.
class RowBatch {
    struct Cell {
        /// NaN unless it is a number.
        double number = NAN;
        std::uint32_t start = 0;
        std::uint32_t size = 0;
    };

public:
    /// It is valid as long as its batch is unchanged.
    class View {
    public:
        View(const Cell* cells, const char* text) : cells_(cells), text_(text) {}

        /// NaN for null and for text.
        [[nodiscard]] double number(int column) const { return cells_[column].number; }
        /// The same, with 0 for what is not above 0.
        [[nodiscard]] double amount(int column) const { return number(column) > 0 ? number(column) : 0; }
        /// Empty for null and for a number.
        [[nodiscard]] std::string_view text(int column) const {
            return {text_ + cells_[column].start, cells_[column].size};
        }

    private:
        const Cell* cells_;
        const char* text_;
    };

    [[nodiscard]] std::size_t size() const { return rows_; }
    [[nodiscard]] std::size_t bytes() const { return rows_ * columns_ * sizeof(Cell) + text_.size(); }
    View operator[](std::size_t row) const { return {&cells_[row * columns_], text_.data()}; }
    /// It keeps its memory.
    void clear() {
        text_.clear();
        rows_ = 0;
    }

private:
    friend class Database;

    void append(std::span<sqlite3_value* const> values);

    std::vector<Cell> cells_;
    std::string text_;
    std::size_t rows_ = 0;
    std::size_t columns_ = 0;
};

} // namespace iosage::sqlite
