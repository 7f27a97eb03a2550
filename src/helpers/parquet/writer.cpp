#include "helpers/parquet/writer.h"

#include <arrow/io/stdio.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <cstdio>
#include <iostream>
#include <optional>
#include <unordered_set>
#include <utility>

#include "helpers/parquet/protocol.h"
#include "support/sqlite/database.h"

namespace iosage::parquet_protocol {
namespace {

/// Larger groups compress better, and are held in memory until they are full.
constexpr std::size_t rows_per_group = 32'768;

/// `bytes` keeps its memory from row to row.
std::optional<sqlite::Row> read_row(std::string& bytes) {
    std::uint64_t length = 0;
    if (std::fread(&length, sizeof length, 1, stdin) != 1) {
        return std::nullopt;
    }
    bytes.resize(length);
    std::string_view rest(bytes.data(), std::fread(bytes.data(), 1, length, stdin));
    return sqlite::unpack(rest);
}

/// One column of the rows that are not yet written.
class Column {
public:
    /// A type's letter and a name.
    explicit Column(const std::string& heading)
        : type_(static_cast<ColumnType>(heading.at(0))), name_(heading.substr(1)) {}

    [[nodiscard]] const std::string& name() const { return name_; }

    [[nodiscard]] parquet::schema::NodePtr node() const {
        using parquet::schema::PrimitiveNode;
        if (type_ == ColumnType::text) {
            return PrimitiveNode::Make(name_, parquet::Repetition::OPTIONAL, parquet::LogicalType::String(),
                                       parquet::Type::BYTE_ARRAY);
        }
        return PrimitiveNode::Make(name_, parquet::Repetition::OPTIONAL,
                                   type_ == ColumnType::integer ? parquet::Type::INT64 : parquet::Type::DOUBLE);
    }

    /// A value of another type than the column's is null.
    void add(const sqlite::Value& value) {
        levels_.push_back(1);
        if (const auto* whole = std::get_if<std::int64_t>(&value); whole != nullptr && type_ == ColumnType::integer) {
            integers_.push_back(*whole);
        } else if (const auto* real = std::get_if<double>(&value); real != nullptr && type_ == ColumnType::real) {
            reals_.push_back(*real);
        } else if (const auto* text = std::get_if<std::string>(&value); text != nullptr && type_ == ColumnType::text) {
            letters_ += *text;
            texts_.emplace_back(static_cast<std::uint32_t>(text->size()), nullptr);
        } else {
            levels_.back() = 0;
        }
    }

    /// A dictionary of such values, as times are, costs more than it saves.
    [[nodiscard]] bool is_mostly_distinct() {
        place_texts();
        const std::unordered_set<std::int64_t> integers(integers_.begin(), integers_.end());
        const std::unordered_set<double> reals(reals_.begin(), reals_.end());
        std::unordered_set<std::string_view> texts;
        for (const parquet::ByteArray& text : texts_) {
            texts.emplace(reinterpret_cast<const char*>(text.ptr), text.len);
        }
        return 10 * (integers.size() + reals.size() + texts.size()) > 9 * levels_.size();
    }

    void write(parquet::ColumnWriter& writer) {
        place_texts();
        if (type_ == ColumnType::integer) {
            write_values<parquet::Int64Writer>(writer, integers_);
        } else if (type_ == ColumnType::real) {
            write_values<parquet::DoubleWriter>(writer, reals_);
        } else {
            write_values<parquet::ByteArrayWriter>(writer, texts_);
        }
        levels_.clear();
        letters_.clear();
    }

private:
    /// The letters move while they grow.
    void place_texts() {
        const auto* next = reinterpret_cast<const std::uint8_t*>(letters_.data());
        for (parquet::ByteArray& text : texts_) {
            text.ptr = std::exchange(next, next + text.len);
        }
    }

    template <class Writer> void write_values(parquet::ColumnWriter& writer, std::vector<typename Writer::T>& values) {
        static_cast<Writer&>(writer).WriteBatch(std::ssize(levels_), levels_.data(), nullptr, values.data());
        values.clear();
    }

    ColumnType type_;
    std::string name_;
    std::vector<std::int16_t> levels_;
    std::vector<std::int64_t> integers_;
    std::vector<double> reals_;
    std::vector<parquet::ByteArray> texts_;
    std::string letters_;
};

/// Returns how many rows it read.
std::size_t read_group(std::vector<Column>& columns) {
    std::string bytes;
    for (std::size_t rows = 0; rows < rows_per_group; ++rows) {
        const std::optional<sqlite::Row> row = read_row(bytes);
        if (!row) {
            return rows;
        }
        for (std::size_t index = 0; index < columns.size(); ++index) {
            columns[index].add(row->at(index));
        }
    }
    return rows_per_group;
}

std::unique_ptr<parquet::ParquetFileWriter> open_file(std::vector<Column>& first_group) {
    parquet::schema::NodeVector fields;
    parquet::WriterProperties::Builder properties;
    properties.compression(parquet::Compression::SNAPPY);
    for (Column& column : first_group) {
        fields.push_back(column.node());
        if (column.is_mostly_distinct()) {
            properties.disable_dictionary(column.name());
        }
    }
    const auto schema = std::static_pointer_cast<parquet::schema::GroupNode>(
        parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, fields));
    return parquet::ParquetFileWriter::Open(std::make_shared<arrow::io::StdoutStream>(), schema, properties.build());
}

} // namespace

int write_table() try {
    std::string bytes;
    std::vector<Column> columns;
    for (const sqlite::Value& heading : read_row(bytes).value_or(sqlite::Row())) {
        columns.emplace_back(std::get<std::string>(heading));
    }
    std::size_t rows = read_group(columns);
    const auto file = open_file(columns);
    for (; rows > 0; rows = read_group(columns)) {
        parquet::RowGroupWriter& group = *file->AppendRowGroup();
        for (Column& column : columns) {
            column.write(*group.NextColumn());
        }
    }
    file->Close();
    if (!std::cout.flush()) {
        throw std::system_error(errno, std::generic_category());
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what();
    return 1;
}

} // namespace iosage::parquet_protocol
