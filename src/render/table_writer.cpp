#include "render/table_writer.h"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/channel.h"
#include "base/child_process.h"
#include "base/error.h"
#include "base/parts.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "helpers/parquet/protocol.h"
#include "render/table.h"
#include "support/sqlite/packing.h"

namespace iosage::render {
namespace {

/// Most cells of a long table need nothing done to them.
bool is_plain(std::string_view cell) {
    static constexpr auto needs_care = [] {
        std::array<std::uint8_t, 256> table{};
        for (std::size_t c = 0; c < table.size(); ++c) {
            table[c] = c <= '"' || c > '~' || c == ',' || c == ';' || c == '\\' ? 1 : 0;
        }
        return table;
    }();
    unsigned found = 0;
    for (const char c : cell) {
        found |= needs_care[static_cast<unsigned char>(c)];
    }
    return found == 0 && (cell.empty() || is_letter(cell[0]) || is_digit(cell[0]) || cell[0] == '/');
}

void append_csv_text(std::string& out, std::string_view text) {
    if (is_plain(text)) {
        out += text;
        return;
    }
    std::string cell = printable(text);
    if (trim(cell).find_first_of("=+-@") == 0 && !parse_real(cell)) {
        cell.insert(0, 1, '\'');
    }
    if (cell.find_first_of(",;\"") == std::string::npos) {
        out += cell;
        return;
    }
    out += '"';
    for (const char c : cell) {
        out.append(c == '"' ? 2 : 1, c);
    }
    out += '"';
}

void append_number(std::string& out, const Cell& cell) {
    if (const auto* whole = std::get_if<std::int64_t>(&cell.value)) {
        const fmt::format_int digits(*whole);
        out.append(digits.data(), digits.size());
    } else if (const auto* large = std::get_if<std::uint64_t>(&cell.value)) {
        out += std::to_string(*large);
    } else if (const auto* real = std::get_if<double>(&cell.value)) {
        fmt::format_to(std::back_inserter(out), FMT_COMPILE("{}"), *real);
    } else if (const auto* fixed = std::get_if<Fixed>(&cell.value)) {
        fmt::format_to(std::back_inserter(out), "{:.{}f}", fixed->number, fixed->decimals);
    } else if (const auto* flag = std::get_if<bool>(&cell.value)) {
        out += *flag ? '1' : '0';
    }
}

class TextWriter final : public TableWriter {
public:
    TextWriter(OutputFile& out, Format format, std::vector<Column> columns)
        : out_(out), format_(format), columns_(std::move(columns)) {
        if (format != Format::jsonl) {
            write(names_of(columns_));
        }
    }

    void write(Cells cells) override {
        line_.clear();
        if (format_ == Format::csv) {
            append_csv_row(line_, cells);
        } else if (format_ == Format::jsonl) {
            append_json_row(line_, columns_, cells);
            line_ += '\n';
        } else {
            for (const Cell& cell : cells) {
                const auto* text = std::get_if<std::string_view>(&cell.value);
                line_ += text != nullptr ? printable(*text) : "";
                append_number(line_, cell);
                line_ += &cell == &cells.back() ? '\n' : '\t';
            }
        }
        out_.write(line_);
    }

private:
    OutputFile& out_;
    Format format_;
    std::vector<Column> columns_;
    std::string line_;
};

Error parquet_unavailable(std::string_view cause) {
    return {ErrorKind::not_found, "Apache Arrow",
            fmt::format("writing Parquet needs this optional component, and {}", cause),
            how_to_get(InstalledPart::parquet) + "; or write CSV"};
}

class ParquetWriter final : public TableWriter {
public:
    ParquetWriter(OutputFile& out, const std::vector<Column>& columns) {
        const std::string program = component_path("iosage-parquet");
        if (::access(program.c_str(), X_OK) != 0) {
            throw parquet_unavailable("it is not installed");
        }
        const auto connect = [&] {
            channel_.attach_as(STDIN_FILENO);
            ::dup2(out.descriptor(), STDOUT_FILENO);
        };
        writer_ = std::make_unique<ChildProcess>(
            ProgramStart{{program, parquet_protocol::write_argument}, {}, messages_.fd(), connect});
        channel_.drop_far_end();
        std::vector<std::string> names(columns.size());
        std::ranges::transform(columns, names.begin(),
                               [](const Column& column) { return static_cast<char>(column.type) + column.name; });
        write(cells_of(names));
    }

    void write(Cells cells) override {
        packed_.clear();
        sqlite::pack_count(cells.size(), packed_);
        for (const Cell& cell : cells) {
            cell.visit_stored([&](auto value) { sqlite::pack_value(value, packed_); });
        }
        sqlite::put(pending_, std::uint64_t{packed_.size()});
        pending_ += packed_;
        if (pending_.size() > 64 * KiB && !send()) {
            finish();
        }
    }

    void finish() override {
        const bool is_sent = send();
        channel_.close();
        if (const Termination termination = writer_->wait(); !termination.is_success() || !is_sent) {
            // Our reader has gone, which ends us as it would if we wrote ourselves.
            if (termination.signal == SIGPIPE) {
                static_cast<void>(std::raise(SIGPIPE));
            }
            const std::string said(trim(messages_.text()));
            if (termination.status == status_without_libraries) {
                throw parquet_unavailable("it does not load: " + said);
            }
            throw Error(ErrorKind::io, "Parquet",
                        "it could not be written: " + (said.empty() ? termination.describe() : said),
                        "check the room on the disk, or write CSV");
        }
    }

private:
    bool send() {
        if (!channel_.send(pending_)) {
            return false;
        }
        pending_.clear();
        return true;
    }

    CapturedOutput messages_;
    Channel channel_{"iosage-parquet"};
    std::unique_ptr<ChildProcess> writer_;
    std::string packed_;
    std::string pending_;
};

} // namespace

std::unique_ptr<TableWriter> TableWriter::open(OutputFile& out, Format format, std::vector<Column> columns) {
    if (format != Format::parquet) {
        return std::make_unique<TextWriter>(out, format, std::move(columns));
    }
    if (out.is_terminal()) {
        throw usage_error("Parquet cannot be shown on a terminal", "add -o FILE");
    }
    return std::make_unique<ParquetWriter>(out, columns);
}

Cell::Cell(const sqlite::Value& stored) {
    if (const auto* whole = std::get_if<std::int64_t>(&stored)) {
        value = *whole;
    } else if (const auto* real = std::get_if<double>(&stored)) {
        value = *real;
    } else if (const auto* text = std::get_if<std::string>(&stored)) {
        value = std::string_view(*text);
    }
}

void Cell::write(JsonWriter& json) const {
    std::visit(
        [&]<class T>(const T& content) {
            if constexpr (std::same_as<T, std::monostate>) {
                json.null();
            } else if constexpr (std::same_as<T, Fixed>) {
                json.value(content.number);
            } else {
                json.value(content);
            }
        },
        value);
}

std::vector<Cell> names_of(const std::vector<Column>& columns) {
    std::vector<Cell> names(columns.size());
    std::ranges::transform(columns, names.begin(), &Column::name);
    return names;
}

void append_csv_cell(std::string& out, const Cell& cell) {
    const auto* text = std::get_if<std::string_view>(&cell.value);
    text != nullptr ? append_csv_text(out, *text) : append_number(out, cell);
}

void append_csv_row(std::string& out, Cells cells) {
    for (const Cell& cell : cells) {
        append_csv_cell(out, cell);
        out += &cell == &cells.back() ? '\n' : ',';
    }
}

void append_json_row(std::string& out, const std::vector<Column>& columns, Cells cells) {
    JsonWriter json(out, JsonWriter::Layout::one_line);
    json.begin_object();
    for (std::size_t column = 0; column < cells.size(); ++column) {
        cells[column].write(json.key(columns[column].name));
    }
    json.end_object();
}

std::string as_csv(const Table& table) {
    std::string out;
    append_csv_row(out, cells_of(table.header));
    for (const std::vector<std::string>& row : table.rows) {
        append_csv_row(out, cells_of(row));
    }
    return out;
}

} // namespace iosage::render
