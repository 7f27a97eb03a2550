#include "writer.h"

#include <arrow/io/stdio.h>
#include <parquet/column_writer.h>
#include <parquet/file_writer.h>

#include <iostream>
#include <optional>

#include "protocol.h"
#include "store/database.h"

namespace iosage::parquet_protocol {
namespace {

constexpr std::size_t rows_per_group = 32'768;

std::optional<store::Row> read_row() {
    std::uint64_t length = 0;
    if (!std::cin.read(reinterpret_cast<char*>(&length), sizeof length)) {
        return std::nullopt;
    }
    std::string bytes(length, '\0');
    std::cin.read(bytes.data(), static_cast<std::streamsize>(length));
    std::string_view rest(bytes.data(), static_cast<std::size_t>(std::cin.gcount()));
    return store::unpack(rest);
}

parquet::schema::NodePtr node_of(const std::string& column) {
    using parquet::schema::PrimitiveNode;
    const auto type = static_cast<ColumnType>(column.at(0));
    if (type == ColumnType::text) {
        return PrimitiveNode::Make(column.substr(1), parquet::Repetition::OPTIONAL, parquet::LogicalType::String(),
                                   parquet::Type::BYTE_ARRAY);
    }
    return PrimitiveNode::Make(column.substr(1), parquet::Repetition::OPTIONAL,
                               type == ColumnType::integer ? parquet::Type::INT64 : parquet::Type::DOUBLE);
}

/// A value of another type than the column's is null.
template <class Writer, class Held>
void write_column(parquet::ColumnWriter& writer, const std::vector<store::Row>& rows, std::size_t column) {
    std::vector<std::int16_t> levels;
    std::vector<typename Writer::T> values;
    for (const store::Row& row : rows) {
        const Held* value = std::get_if<Held>(&row.at(column));
        levels.push_back(value == nullptr ? 0 : 1);
        if (value != nullptr) {
            values.emplace_back(*value);
        }
    }
    static_cast<Writer&>(writer).WriteBatch(std::ssize(rows), levels.data(), nullptr, values.data());
}

void write_group(parquet::RowGroupWriter& group, const std::vector<store::Row>& rows) {
    for (std::size_t column = 0; column < rows[0].size(); ++column) {
        parquet::ColumnWriter& writer = *group.NextColumn();
        if (writer.type() == parquet::Type::INT64) {
            write_column<parquet::Int64Writer, std::int64_t>(writer, rows, column);
        } else if (writer.type() == parquet::Type::DOUBLE) {
            write_column<parquet::DoubleWriter, double>(writer, rows, column);
        } else {
            write_column<parquet::ByteArrayWriter, std::string>(writer, rows, column);
        }
    }
}

} // namespace

int write_table() try {
    parquet::schema::NodeVector fields;
    for (const store::Value& column : read_row().value_or(store::Row())) {
        fields.push_back(node_of(std::get<std::string>(column)));
    }
    const auto schema = std::static_pointer_cast<parquet::schema::GroupNode>(
        parquet::schema::GroupNode::Make("schema", parquet::Repetition::REQUIRED, fields));
    const auto file = parquet::ParquetFileWriter::Open(
        std::make_shared<arrow::io::StdoutStream>(), schema,
        parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build());
    std::vector<store::Row> rows;
    for (bool has_more = true; has_more;) {
        std::optional<store::Row> row = read_row();
        has_more = row.has_value();
        if (row) {
            rows.push_back(std::move(*row));
        }
        if (rows.size() == rows_per_group || (!has_more && !rows.empty())) {
            write_group(*file->AppendRowGroup(), rows);
            rows.clear();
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
