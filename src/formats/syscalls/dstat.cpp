#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cmath>

#include "base/calendar.h"
#include "base/limits.h"
#include "base/line_reader.h"
#include "base/text.h"
#include "formats/syscalls/samples.h"

namespace iosage::syscalls {
namespace {

struct Column {
    std::string key;
    /// What a suffix multiplies by.
    double base = 1024;
};

Column column_of(std::string_view group_header, std::string_view header) {
    const std::string group = key_of(group_header);
    const std::string name = key_of(header);
    if (name == "time" || name == "epoch") {
        return {"time"};
    }
    if (group == "total_cpu_usage" || group == "memory_usage") {
        return {name};
    }
    const std::string prefix = group.ends_with("_total") ? group.substr(0, group.size() - 6) : group;
    return {prefix + '_' + name, prefix == "io" || prefix == "system" ? 1000.0 : 1024.0};
}

/// Empty if it is neither a number nor the sign for none.
std::optional<double> amount_in(std::string_view cell, double base) {
    if (cell.empty() || cell == "-" || cell == "nan") {
        return NAN;
    }
    const std::size_t power = std::string_view("BkMGTP").find(cell.back() == 'K' ? 'k' : cell.back());
    if (power == std::string::npos) {
        return parse_real(cell);
    }
    const std::optional<double> number = parse_real(cell.substr(0, cell.size() - 1));
    return number ? std::optional(std::floor(*number * std::pow(base, power))) : number;
}

/// Without the colours of a terminal.
std::string without_escapes(std::string_view line) {
    std::string plain;
    for (std::size_t at = 0; at < line.size(); ++at) {
        if (line[at] != '\x1b') {
            plain += line[at];
        } else if (line.substr(++at).starts_with('[')) {
            for (; at < line.size() && !is_letter(line[at]); ++at) {
            }
        }
    }
    return plain;
}

class DstatReader {
public:
    DstatReader(const TraceFile& file, Sample& sample, PartReport& report) : sample_(sample), report_(report) {
        struct stat status{};
        written_ = ::stat(file.path.c_str(), &status) == 0 ? status.st_mtime : std::time(nullptr);
    }

    enum class Line : std::uint8_t { sample, damaged, other };

    Line read(std::string_view line) {
        const bool is_screen = contains(line, "|");
        if (const std::size_t first = line.find_first_not_of("\" ");
            first == std::string::npos || !is_digit(line[first])) {
            read_header(line, is_screen);
            return Line::other;
        }
        const std::vector<std::string> cells = is_screen ? screen_cells(line) : cells_of(line);
        if (columns_.empty() || cells.size() < 2) {
            return Line::other;
        }
        if (cells.size() != columns_.size()) {
            return Line::damaged;
        }
        sample_.time = -1;
        sample_.values.clear();
        for (std::size_t index = 0; index < cells.size(); ++index) {
            if (columns_[index].key == "time") {
                sample_.time = time_in(cells[index]);
            } else if (const std::optional<double> amount = amount_in(cells[index], columns_[index].base)) {
                sample_.values.emplace_back(columns_[index].key, *amount);
            } else {
                return Line::damaged;
            }
        }
        return is_plausible_time(sample_.time) ? Line::sample : Line::damaged;
    }

private:
    /// A date and its time are one cell.
    static std::vector<std::string> screen_cells(std::string_view line) {
        std::vector<std::string> cells;
        for (const std::string_view group : split(line, '|')) {
            const std::vector<std::string_view> words =
                contains(group, ":") ? std::vector{trim(group)} : split_words(group);
            cells.insert(cells.end(), words.begin(), words.end());
        }
        return cells;
    }

    /// The names of the groups stand on one line, and those of their columns on the next.
    void read_header(std::string_view line, bool is_screen) {
        const std::vector<std::string> cells = cells_of(line);
        const auto is_time = [](const std::string& cell) { return column_of("", cell).key == "time"; };
        if (cells[0] == "Host:" && cells.size() > 1 && sample_.node.empty()) {
            sample_.node = cells[1];
        } else if (const auto date = std::ranges::find(cells, "Date:"); cells.end() - date > 1) {
            const std::vector<std::string_view> words = split_words(date[1]);
            year_ = words.size() > 2 ? parse_integer(words[2].substr(0, 4)) : std::nullopt;
        } else if (is_screen && split(line, '|').size() == split_words(groups_).size()) {
            columns_.clear();
            const std::vector<std::string_view> groups = split_words(groups_);
            for (std::size_t group = 0; const std::string_view names : split(line, '|')) {
                std::ranges::transform(split_words(names), std::back_inserter(columns_),
                                       [&](std::string_view name) { return column_of(groups[group], name); });
                ++group;
            }
        } else if (const std::vector<std::string> groups = cells_of(groups_);
                   std::ranges::any_of(cells, is_time) && std::ranges::count(cells, "") == 0 && !groups[0].empty()) {
            columns_.clear();
            std::string_view group;
            for (std::size_t index = 0; index < cells.size(); ++index) {
                group = index < groups.size() && !groups[index].empty() ? groups[index] : group;
                columns_.push_back(column_of(group, cells[index]));
            }
        }
        groups_ = line.empty() ? groups_ : line;
    }

    /// Nanoseconds or seconds since 1970, or plain dstat's "DD-MM HH:MM:SS".
    Nanoseconds time_in(std::string_view cell) {
        if (const auto count = parse_integer(cell); count > limits::longest_time) {
            return count.value_or(0);
        }
        if (const auto seconds = parse_real(cell)) {
            return *seconds > 1e8 && *seconds < 7e9 ? std::llround(*seconds * 1e3) * 1'000'000 : -1;
        }
        const std::int64_t year = year_.value_or(year_of(day_of(static_cast<double>(written_))));
        const auto in = [&](std::int64_t number) {
            return cell.size() < 6 ? std::nullopt
                                   : parse_time(fmt::format("{}-{}-{} {}", number, cell.substr(3, 2), cell.substr(0, 2),
                                                            cell.substr(6)));
        };
        std::optional<Nanoseconds> shown = in(year);
        if (!year_ && shown > (written_ + 86'400) * nanoseconds_per_second) {
            shown = in(year - 1);
        } else if (year_ && shown < latest_ - limits::longest_time / 2) {
            shown = in(year + 1);
        }
        if (shown && report_.warnings.empty()) {
            report_.warnings.emplace_back("dstat's times name no year or zone, so they are read as local and as the "
                                          "file's; set TZ if the job's was another");
        }
        latest_ = shown.value_or(latest_);
        return shown ? from_local_time(*shown) : -1;
    }

    Sample& sample_;
    PartReport& report_;
    std::string groups_;
    std::vector<Column> columns_;
    std::int64_t written_ = 0;
    std::optional<std::int64_t> year_;
    Nanoseconds latest_ = 0;
};

} // namespace

void read_dstat(const TraceFile& file, Sample& sample, PartReport& report, const SampleSink& sink) {
    FileStream stream(file);
    LineReader lines(stream, file.path);
    DstatReader reader(file, sample, report);
    sample.is_since_boot = true;
    while (const auto line = lines.next()) {
        const DstatReader::Line kind = reader.read(trim(without_escapes(*line)));
        if (kind == DstatReader::Line::sample) {
            sink(sample);
            sample.is_since_boot = false;
        } else if (kind == DstatReader::Line::damaged) {
            note_bad_line(report, file.path, lines.line_number(), *line);
        }
    }
}

} // namespace iosage::syscalls
