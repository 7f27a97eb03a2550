#include "train/label_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "base/csv_reader.h"
#include "base/folders.h"
#include "base/input_file.h"
#include "base/text.h"
#include "detect/behaviour_features.h"
#include "detect/model.h"
#include "detect/total_features.h"

namespace iosage::train {
namespace {

namespace fs = std::filesystem;

/// A table whose columns are features, for runs whose logs are not at hand. Behaviour features are plain
/// shares, counts and bytes. Of the totals, the derived ones may be left out. A sweep's measures serve too.
class FeatureTable {
public:
    FeatureTable(const CsvReader& table, detect::FeatureSet set) : table_(table), set_(set) {
        if (set == detect::FeatureSet::behaviour && has_behaviour_columns(table)) {
            return;
        }
        for (const std::string& name : detect::feature_names(set)) {
            const bool is_needed =
                set == detect::FeatureSet::behaviour || columns_.size() < detect::first_derived_feature();
            columns_.push_back(table.column(name));
            if (is_needed && !columns_.back() && !missing_) {
                missing_ = name;
            }
        }
    }

    /// The first feature that the table needs and lacks.
    [[nodiscard]] const std::optional<std::string>& missing_column() const { return missing_; }

    [[nodiscard]] detect::Observation observe(const CsvRow& row) const {
        const auto value_in = [&](std::optional<std::size_t> column) {
            return (column ? table_.number(row, *column) : std::nullopt).value_or(NAN);
        };
        detect::Observation observation;
        if (set_ == detect::FeatureSet::behaviour) {
            detect::Scope& job = observation.scopes.emplace_back();
            if (columns_.empty()) {
                job.behaviour = read_behaviour(table_, row);
                job.features = detect::encode_behaviour(job.behaviour);
            }
            for (std::size_t feature = 0; feature < columns_.size(); ++feature) {
                job.features.push_back(detect::behaviour_features()[feature].encode(value_in(columns_[feature])));
            }
            return observation;
        }
        const bool derives = !std::ranges::all_of(columns_, [](const auto& column) { return column.has_value(); });
        const std::vector<double> derived =
            derives ? detect::total_features([&](const std::string& name) { return value_in(table_.column(name)); })
                    : std::vector<double>();
        for (std::size_t feature = 0; feature < columns_.size(); ++feature) {
            observation.totals.push_back(
                static_cast<float>(columns_[feature] ? value_in(columns_[feature]) : derived[feature]));
        }
        return observation;
    }

private:
    const CsvReader& table_;
    detect::FeatureSet set_;
    std::vector<std::optional<std::size_t>> columns_;
    std::optional<std::string> missing_;
};

std::optional<bool> read_label(const CsvReader& table, const CsvRow& row, std::size_t column) {
    const std::string cell = lower_case(row[column]);
    if (cell == "true" || cell == "yes" || cell == "false" || cell == "no") {
        return cell == "true" || cell == "yes";
    }
    const auto value = table.number(row, column);
    if (value && *value != 0 && *value != 1) {
        throw table.error(row.line, fmt::format("\"{}\" in column {} is no label", row[column], table.header()[column]),
                          "use 1 for present, 0 for absent, and nothing for ambiguous");
    }
    return value ? std::optional(*value == 1) : std::nullopt;
}

/// Several of a set's labels may mean one pattern: one present settles it, and else one ambiguous does.
Labels labels_from_columns(const CsvReader& table, const CsvRow& row, const LabelMap& map) {
    Labels labels;
    std::vector<std::string> ambiguous;
    for (const auto& [label, pattern] : map.targets()) {
        if (const auto column = table.column(label); column && !pattern.empty()) {
            const auto value = read_label(table, row, *column);
            labels[pattern] = labels[pattern] || value.value_or(false);
            if (!value) {
                ambiguous.push_back(pattern);
            }
        }
    }
    const bool any_present = std::ranges::any_of(labels, [](const auto& entry) { return entry.second; });
    std::erase_if(labels, [&](const auto& entry) {
        return !entry.second && std::ranges::find(ambiguous, entry.first) != ambiguous.end();
    });
    if (any_present || ambiguous.empty()) {
        labels[std::string(detect::healthy_label)] = !any_present;
    }
    return labels;
}

std::vector<std::string> split_list(std::string_view list) {
    std::string cell(list);
    std::ranges::replace_if(cell, [](char c) { return c == ';' || c == ',' || c == '|'; }, ' ');
    const std::vector<std::string_view> words = split_words(cell);
    return {words.begin(), words.end()};
}

/// A scenario's repeats end in _r1, _rep2 and so on.
std::string without_repeat_number(std::string_view scenario) {
    const std::string_view stem = scenario.substr(0, scenario.find_last_not_of("0123456789") + 1);
    const bool is_repeat = stem.size() < scenario.size() && (stem.ends_with("_r") || stem.ends_with("_rep"));
    return std::string(is_repeat ? stem.substr(0, stem.rfind('_')) : scenario);
}

LabelledRun describe_row(const CsvReader& table, const CsvRow& row) {
    const auto cell = [&](std::string_view name, std::string_view other = "") {
        const auto column = table.column(name) || other.empty() ? table.column(name) : table.column(other);
        return std::string(column ? row[*column] : "");
    };
    LabelledRun run;
    run.name = cell("file", "scenario");
    run.name = run.name.empty() ? fmt::format("line {}", row.line) : run.name;
    run.family = lower_case(cell("family", "benchmark"));
    run.group = table.column("group") ? cell("group") : without_repeat_number(cell("scenario"));
    run.group = run.group.empty() ? run.name : lower_case(run.group);
    run.job = cell("job_id");
    run.is_seen_as_by_darshan = lower_case(cell("view")) == "darshan";
    if (const std::string part = lower_case(cell("split")); part == "train" || part == "test") {
        run.part = part == "train" ? Part::train : Part::test;
    } else if (table.column("split")) {
        throw table.error(row.line, fmt::format("the split is \"{}\"", part), "use train or test");
    }
    return run;
}

/// A pattern without its column would count as absent from every run.
void refuse_mistyped_labels(const std::string& path, const CsvReader& table, const LabelMap& map) {
    for (const auto& [label, pattern] : map.targets()) {
        for (const std::string& name : table.header()) {
            if (!table.column(label) && !map.targets().contains(name) &&
                edit_distance(name, label) <= label.size() / 6) {
                throw Error(ErrorKind::invalid, path, fmt::format("the column \"{}\" is no pattern", name),
                            fmt::format("did you mean {}?", label));
            }
        }
    }
}

std::vector<LabelledRun> read_table(const std::string& path, std::string_view content, const LabelMap& map,
                                    detect::FeatureSet set) {
    MemoryStream stream(content);
    CsvReader table(stream, path, [&](std::span<const std::string> names) {
        return std::ranges::any_of(names,
                                   [&](const auto& name) { return name == "labels" || map.targets().contains(name); });
    });
    if (table.header().empty()) {
        throw Error(
            ErrorKind::invalid, path, "no header names a pattern or a \"labels\" column",
            "give each pattern a column, such as access_granularity, or translate other labels with --label-map");
    }
    refuse_mistyped_labels(path, table, map);
    const auto file_column = table.column("file");
    const auto list_column = table.column("labels");
    const FeatureTable features(table, set);
    if (!file_column && features.missing_column()) {
        throw Error(ErrorKind::invalid, path,
                    fmt::format("there is no \"file\" column of logs, and the {} feature {} has no column",
                                name_of(set), features.missing_column().value_or("")),
                    "a table of Darshan's job totals suits the recipe paper; the recipe default needs the logs");
    }
    std::vector<LabelledRun> runs;
    while (const CsvRow* next = table.next_row()) {
        const CsvRow& row = *next;
        LabelledRun run = describe_row(table, row);
        run.labels = list_column ? map.from_list(split_list(row[*list_column]), fmt::format("{}:{}", path, row.line))
                                 : labels_from_columns(table, row, map);
        if (!features.missing_column()) {
            run.observation = features.observe(row);
        } else if (file_column && !row[*file_column].empty()) {
            run.path = fs::path(path).parent_path() / row[*file_column];
            if (!path_exists(run.path)) {
                throw table.error(row.line, fmt::format("the log {} does not exist", run.path),
                                  "paths count from the table's folder");
            }
        } else {
            throw table.error(row.line, "the row names no log", "fill in its file column, or remove it");
        }
        runs.push_back(std::move(run));
    }
    return runs;
}

/// TraceBench's names are the starts of file names somewhere below its label file.
std::string find_log_named(const std::vector<std::string>& logs, const Node& entry) {
    const auto plain = [](std::string name) {
        std::ranges::replace(name, ' ', '_');
        return name;
    };
    std::optional<fs::path> best;
    for (const fs::path log : logs) {
        if (plain(log.filename()).starts_with(plain(entry.key())) &&
            (!best || log.filename().native().size() < best->filename().native().size())) {
            best = log;
        }
    }
    if (!best) {
        throw entry.error("no .darshan file of this name lies below the label file",
                          "put the log there, or remove the entry");
    }
    return *best;
}

std::vector<LabelledRun> read_object(const std::string& path, std::string_view content, const LabelMap& map) {
    std::vector<std::string> logs = files_in_tree(fs::absolute(path).parent_path());
    std::erase_if(logs, [](const std::string& log) { return !log.ends_with(".darshan"); });
    std::vector<LabelledRun> runs;
    const Node root = parse_json(content, path);
    for (const Node& entry : root.members()) {
        LabelledRun& run = runs.emplace_back();
        run.name = run.group = entry.key();
        run.path = find_log_named(logs, entry);
        run.labels = map.from_list(entry.texts(), path);
    }
    return runs;
}

} // namespace

std::vector<LabelledRun> read_label_file(const std::string& path, const LabelMap& map, detect::FeatureSet feature_set) {
    const std::string file = is_folder(path) ? (fs::path(path) / "labels.csv").string() : path;
    const std::string content = read_file(file);
    std::vector<LabelledRun> runs =
        file.ends_with(".json") ? read_object(file, content, map) : read_table(file, content, map, feature_set);
    if (runs.empty()) {
        throw Error(ErrorKind::invalid, file, "no labelled runs", "add a row for each run");
    }
    return runs;
}

} // namespace iosage::train
