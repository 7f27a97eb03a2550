#include "formats/workflow/snakemake_rows.h"

#include <fmt/format.h>

#include "base/input_file.h"
#include "base/node.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "formats/workflow/table_reader.h"

namespace iosage::workflow {
namespace {

using Parser = Number (*)(std::string_view);

/// Takes in a cell of a column that Snakemake does not write.
void add_label(Repetition& run, std::string_view column, std::string_view cell) {
    constexpr std::string_view own = "s h:m:s max_rss max_vms max_uss max_pss io_in io_out mean_load cpu_time jobid "
                                     "rule_name wildcards params threads cpu_usage resources input_size_mb";
    const bool names_a_sample = base::is_among(
        column, "sample sample_id sample_name sampleid patient subject library dataset chunk chr chrom wildcard");
    if (cell.empty() || base::is_among(column, own) ||
        base::is_among(column, "repeat repetition iteration attempt date time timestamp host hostname node") ||
        (!names_a_sample && (parse_decimal(cell) || parse_elapsed(cell)))) {
        return;
    }
    if (run.rule.empty() && base::is_among(column, "rule rulename stage step process tool program")) {
        run.rule = cell;
        return;
    }
    std::string& text = names_a_sample ? run.sample : run.label;
    text.append(text.empty() ? "" : "/").append(cell);
}

/// Snakemake polls both figures. It loses the CPU time of processes that end between two polls, or whose numbers are
/// used again, while the load adds up from poll to poll.
Number cpu_seconds_of(Number stated, Number load_percent, Number seconds, bool has_column) {
    // Below this the polls have seen little but the shell, and have missed the processes that did the work.
    constexpr double telling_load = 10;
    const Number by_load = load_percent && seconds ? Number(*load_percent / 100 * *seconds) : std::nullopt;
    const bool is_lost = by_load > 2 * stated.value_or(0) && load_percent >= telling_load;
    const Number cpu = is_lost || !has_column ? by_load : stated;
    return cpu == 0 ? std::nullopt : cpu;
}

struct TableRow {
    const TableReader& table;

    [[nodiscard]] bool has(std::string_view name) const { return table.column(name).has_value(); }
    [[nodiscard]] std::string text(std::string_view name) const { return std::string(table.text(table.column(name))); }
    [[nodiscard]] Number number(std::string_view name, Parser parse, std::string_view example) const {
        return table.number(table.column(name), parse, example);
    }
    [[nodiscard]] std::string wildcards() const { return text("wildcards"); }
    void add_labels(Repetition& run) const {
        for (std::size_t column = 0; column < table.header().size(); ++column) {
            add_label(run, table.header()[column], table.text(column));
        }
    }
    [[nodiscard]] Error lacks_time() const {
        return table.missing_column("s or h:m:s", "give the benchmark file as Snakemake wrote it");
    }
};

struct JsonRow {
    const Node& row;

    [[nodiscard]] bool has(std::string_view name) const { return row.find(name) != nullptr; }
    [[nodiscard]] std::string text(std::string_view name) const {
        const Node* value = row.find(name);
        if (value == nullptr || value->type() == Node::Type::null) {
            return "";
        }
        const std::string own =
            value->type() == Node::Type::number ? fmt::format("{}", value->number()) : value->text();
        return is_unknown(trim(own)) ? "" : std::string(trim(own));
    }
    [[nodiscard]] Number number(std::string_view name, Parser parse, std::string_view example) const {
        const std::string own = text(name);
        const Number value = parse(own);
        if (!value && !own.empty()) {
            throw row.at(name).error("cannot read this value", fmt::format("write it like {}", example));
        }
        return value;
    }
    [[nodiscard]] std::string wildcards() const {
        std::string all;
        if (const Node* table = row.find("wildcards"); table != nullptr && table->type() == Node::Type::table) {
            for (const Node& value : table->members()) {
                all += value.type() == Node::Type::text ? value.text() + '\n' : "";
            }
        }
        return all;
    }
    void add_labels(Repetition& run) const {
        for (const Node& value : row.members()) {
            if (value.type() == Node::Type::text) {
                add_label(run, column_name(value.key()), text(value.key()));
            }
        }
    }
    [[nodiscard]] Error lacks_time() const {
        return row.error("there is no key s or h:m:s", "give the benchmark file as Snakemake wrote it");
    }
};

template <class Row> Repetition repetition_in(const Row& row) {
    if (!row.has("s") && !row.has("h:m:s")) {
        throw row.lacks_time();
    }
    const auto decimal = [&](std::string_view name) { return row.number(name, parse_decimal, "46.40"); };
    Repetition run{.rule = row.text("rule_name"),
                   .job = row.text("jobid"),
                   .wildcards = row.wildcards(),
                   .seconds = decimal("s"),
                   .mib_read = decimal("io_in"),
                   .mib_written = decimal("io_out"),
                   .threads = decimal("threads")};
    if (!run.seconds) {
        run.seconds = row.number("h:m:s", parse_elapsed, "0:03:22");
    }
    run.cpu_seconds = cpu_seconds_of(decimal("cpu_time"), decimal("mean_load"), run.seconds, row.has("cpu_time"));
    row.add_labels(run);
    return run;
}

std::vector<Repetition> read_json(const std::string& text, const std::string& path) {
    std::vector<Repetition> runs;
    const std::string_view content = trim(text);
    if (content.starts_with('[') || !trim(content.substr(0, content.find('\n'))).ends_with('}')) {
        const Node root = parse_json(text, path);
        for (const Node& row : root.type() == Node::Type::list ? root.items() : std::vector{root}) {
            runs.push_back(repetition_in(JsonRow{row}));
        }
        return runs;
    }
    const std::vector<std::string_view> lines = split(text, '\n');
    for (std::size_t line = 0; line < lines.size(); ++line) {
        if (!trim(lines[line]).empty()) {
            const Node row = parse_json(lines[line], fmt::format("{}:{}", path, line + 1));
            runs.push_back(repetition_in(JsonRow{row}));
        }
    }
    return runs;
}

} // namespace

std::vector<Repetition> read_benchmark(const std::string& path, std::vector<std::string>& warnings) {
    const std::string text = decode_text(read_file(path));
    if (starts_as_json(text)) {
        return read_json(normalise_text(text, path), path);
    }
    MemoryStream stream(text);
    TableReader table(stream, path, snakemake_table());
    if (!table.has_header() && !trim(text).empty()) {
        throw Error(ErrorKind::foreign, path, "no row names the columns of a Snakemake benchmark, such as s and io_in",
                    "give the files that the rules' benchmark directives write");
    }
    std::vector<Repetition> runs;
    for (std::size_t headers = 0; table.next();) {
        headers += table.follows_header() ? 1 : 0;
        runs.emplace_back(repetition_in(TableRow{table})).table = headers;
    }
    if (const std::optional<std::string> warning = table.cut_off_warning()) {
        warnings.push_back(*warning);
    }
    return runs;
}

} // namespace iosage::workflow
