// iosage-parquet: streams columns of Parquet files to iosage, or writes one. See protocol.h.

#include <parquet/column_reader.h>
#include <parquet/file_reader.h>

#include <array>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "helpers/parquet/protocol.h"
#include "helpers/parquet/writer.h"

namespace {

using namespace iosage::parquet_protocol;

struct Column {
    ColumnType type;
    std::string name;
};

template <class Value> void append(std::string& bytes, const Value& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void send(MessageKind kind, std::int64_t rows, const std::string& content) {
    std::string header;
    append(header, MessageHeader{kind, static_cast<std::uint32_t>(rows), content.size()});
    std::cout << header << content << std::flush;
}

/// Calls `use` for each row, with an empty value for null. A text lasts only for that call.
template <class Stored, class Use> void for_each_value(parquet::ColumnReader& column, std::int64_t rows, Use use) {
    using Value = typename Stored::c_type;
    auto& reader = static_cast<parquet::TypedColumnReader<Stored>&>(column);
    const std::int16_t defined = reader.descr()->max_definition_level();
    std::array<std::int16_t, most_rows> levels{};
    std::vector<Value> values(most_rows);
    while (rows > 0) {
        std::int64_t value_count = 0;
        const std::int64_t count = reader.ReadBatch(rows, levels.data(), nullptr, values.data(), &value_count);
        if (count <= 0) {
            throw std::runtime_error("column " + reader.descr()->name() + " ends early");
        }
        std::size_t next = 0;
        for (std::size_t row = 0; row < static_cast<std::size_t>(count); ++row) {
            const bool has_value = levels[row] == defined && next < static_cast<std::size_t>(value_count);
            use(has_value ? values[next++] : Value{});
        }
        rows -= count;
    }
}

void append_texts(parquet::ColumnReader& reader, std::int64_t rows, std::string& content) {
    std::string texts;
    for_each_value<parquet::ByteArrayType>(reader, rows, [&](const parquet::ByteArray& text) {
        if (content.size() + texts.size() + text.len > most_content_bytes / 2) {
            throw std::runtime_error("column " + reader.descr()->name() + " has texts far longer than any name");
        }
        append(content, std::uint64_t{text.len});
        texts.append(reinterpret_cast<const char*>(text.ptr), text.len);
    });
    content += texts;
}

void append_column(parquet::ColumnReader& reader, const Column& column, std::int64_t rows, std::string& content) {
    const auto as_integer = [&](std::int64_t value) { append(content, value); };
    const auto as_real = [&](double value) { append(content, value); };
    const auto is = [&](ColumnType wanted, parquet::Type::type stored) {
        return column.type == wanted && reader.type() == stored && reader.descr()->max_repetition_level() == 0;
    };
    if (is(ColumnType::integer, parquet::Type::INT32)) {
        for_each_value<parquet::Int32Type>(reader, rows, as_integer);
    } else if (is(ColumnType::integer, parquet::Type::INT64)) {
        for_each_value<parquet::Int64Type>(reader, rows, as_integer);
    } else if (is(ColumnType::real, parquet::Type::FLOAT)) {
        for_each_value<parquet::FloatType>(reader, rows, as_real);
    } else if (is(ColumnType::real, parquet::Type::DOUBLE)) {
        for_each_value<parquet::DoubleType>(reader, rows, as_real);
    } else if (is(ColumnType::text, parquet::Type::BYTE_ARRAY)) {
        append_texts(reader, rows, content);
    } else {
        throw std::runtime_error("column " + column.name + " has an unexpected type");
    }
}

void send_row_group(parquet::RowGroupReader& group, const std::vector<Column>& columns) {
    std::vector<std::shared_ptr<parquet::ColumnReader>> readers;
    for (const Column& column : columns) {
        const int index = group.metadata()->schema()->ColumnIndex(column.name);
        if (index < 0) {
            throw std::runtime_error("it has no column " + column.name);
        }
        readers.push_back(group.Column(index));
    }
    std::string content;
    for (std::int64_t left = group.metadata()->num_rows(); left > 0; left -= most_rows) {
        const std::int64_t rows = std::min<std::int64_t>(left, most_rows);
        content.clear();
        for (std::size_t index = 0; index < columns.size(); ++index) {
            append_column(*readers[index], columns[index], rows, content);
        }
        send(MessageKind::rows, rows, content);
    }
}

void answer(const std::string& path, const std::vector<Column>& columns) {
    try {
        // Without it, a row group's columns are held whole.
        parquet::ReaderProperties properties;
        properties.enable_buffered_stream();
        const auto file = parquet::ParquetFileReader::OpenFile(path, false, properties);
        for (int group = 0; group < file->metadata()->num_row_groups() && std::cout; ++group) {
            send_row_group(*file->RowGroup(group), columns);
        }
        send(MessageKind::end, 0, "");
    } catch (const std::exception& error) {
        send(MessageKind::failure, 0, error.what());
    }
}

} // namespace

int main(int argc, char** argv) {
    std::ios::sync_with_stdio(false);
    if (argc > 1 && std::string_view(argv[1]) == write_argument) {
        return write_table();
    }
    std::string first_bytes;
    append(first_bytes, greeting);
    std::cout << first_bytes << std::flush;
    for (std::string path; std::getline(std::cin, path, '\0');) {
        std::vector<Column> columns;
        for (std::string text; std::getline(std::cin, text, '\0') && !text.empty();) {
            columns.push_back({static_cast<ColumnType>(text.front()), text.substr(1)});
        }
        answer(path, columns);
    }
    return 0;
}
