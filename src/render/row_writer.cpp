#include "render/row_writer.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/channel.h"
#include "base/child_process.h"
#include "base/csv.h"
#include "base/error.h"
#include "base/json_writer.h"
#include "base/parts.h"
#include "base/text.h"
#include "base/units.h"
#include "helpers/parquet/protocol.h"

namespace iosage::render {
namespace {

class TextWriter final : public RowWriter {
public:
    TextWriter(OutputFile& out, Format format, std::vector<TypedColumn> columns)
        : out_(out), is_csv_(format == Format::csv), columns_(std::move(columns)) {
        sqlite::Row names(columns_.size());
        std::transform(columns_.begin(), columns_.end(), names.begin(), [](const auto& column) { return column.name; });
        if (is_csv_) {
            write(names);
        }
    }

    void write(const sqlite::Row& row) override {
        line_.clear();
        if (is_csv_) {
            append_csv_values(line_, row);
        } else {
            append_json(row);
        }
        out_.write(line_);
    }

private:
    void append_json(const sqlite::Row& row) {
        JsonWriter json(line_, JsonWriter::Layout::one_line);
        json.begin_object();
        for (std::size_t column = 0; column < row.size(); ++column) {
            json.key(columns_[column].name);
            if (const auto* whole = std::get_if<std::int64_t>(&row[column])) {
                json.value(*whole);
            } else if (const auto* real = std::get_if<double>(&row[column])) {
                json.value(*real);
            } else if (const auto* text = std::get_if<std::string>(&row[column])) {
                json.value(*text);
            } else {
                json.null();
            }
        }
        json.end_object();
        line_ += '\n';
    }

    OutputFile& out_;
    bool is_csv_;
    std::vector<TypedColumn> columns_;
    std::string line_;
};

Error parquet_unavailable(std::string_view cause) {
    return {ErrorKind::not_found, "Apache Arrow",
            fmt::format("writing Parquet needs this optional component, and {}", cause),
            how_to_get(InstalledPart::parquet) + "; or write CSV"};
}

class ParquetWriter final : public RowWriter {
public:
    ParquetWriter(OutputFile& out, const std::vector<TypedColumn>& columns) {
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
        sqlite::Row names(columns.size());
        std::transform(columns.begin(), columns.end(), names.begin(),
                       [](const auto& column) { return static_cast<char>(column.type) + column.name; });
        write(names);
    }

    void write(const sqlite::Row& row) override {
        packed_.clear();
        sqlite::pack(row, packed_);
        const std::uint64_t length = packed_.size();
        pending_.append(reinterpret_cast<const char*>(&length), sizeof length).append(packed_);
        if (pending_.size() > 64 * KiB && !send()) {
            finish();
        }
    }

    void finish() override {
        const bool is_sent = send();
        channel_.close();
        if (const Ending ending = writer_->wait(); !ending.is_success() || !is_sent) {
            // Our reader has gone, which ends us as it would if we wrote ourselves.
            if (ending.signal == SIGPIPE) {
                static_cast<void>(std::raise(SIGPIPE));
            }
            const std::string said(trim(messages_.text()));
            if (ending.status == status_without_libraries) {
                throw parquet_unavailable("it does not load: " + said);
            }
            throw Error(ErrorKind::io, "Parquet",
                        "it could not be written: " + (said.empty() ? ending.describe() : said),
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

std::unique_ptr<RowWriter> RowWriter::open(OutputFile& out, Format format, std::vector<TypedColumn> columns) {
    if (format != Format::parquet) {
        return std::make_unique<TextWriter>(out, format, std::move(columns));
    }
    if (out.is_terminal()) {
        throw usage_error("Parquet cannot be shown on a terminal", "add -o FILE");
    }
    return std::make_unique<ParquetWriter>(out, columns);
}

void append_csv_values(std::string& out, const sqlite::Row& row) {
    for (const sqlite::Value& value : row) {
        if (const auto* whole = std::get_if<std::int64_t>(&value)) {
            const fmt::format_int digits(*whole);
            out.append(digits.data(), digits.size());
        } else if (const auto* real = std::get_if<double>(&value)) {
            fmt::format_to(std::back_inserter(out), "{}", *real);
        } else if (const auto* text = std::get_if<std::string>(&value)) {
            append_csv_cell(out, *text);
        }
        out += &value == &row.back() ? '\n' : ',';
    }
}

} // namespace iosage::render
