#include "workflow/scoring/labelled_snapshots.h"

#include <fmt/format.h>

#include <set>

#include "base/folders.h"
#include "base/input_file.h"
#include "base/input_guard.h"
#include "base/text.h"
#include "base/text_stream.h"
#include "workflow/grounding.h"

namespace iosage::workflow {
namespace {

/// It goes by a word, so that a damaged file still reaches the reader that can say what is wrong with it.
bool has_annotations(const std::string& file) {
    if (!is_file(file)) {
        return false;
    }
    const SearchScope searching;
    const std::string head = decode_text(InputFile::open(file).head());
    const bool starts_as_json = trim(head).starts_with('{') || trim(head).starts_with('[');
    return (starts_as_json || contains(base_name(file), ".json")) &&
           contains(decode_text(read_file(file)), "\"annotation\"");
}

} // namespace

std::vector<std::string> snapshot_files(const std::string& path) {
    if (!is_folder(path)) {
        return {path};
    }
    std::vector<std::string> files;
    for (const FolderEntry& entry : list_folder(path, {.skips_hidden = true, .on_error = throw_error})) {
        if (const std::string name = lower_case(entry.name()); name.ends_with(".json") || name.ends_with(".jsonl")) {
            files.push_back(entry.path);
        }
    }
    return files;
}

bool holds_labelled_snapshots(const std::string& path) {
    return !path_exists(path + "/labels.csv") && std::ranges::any_of(snapshot_files(path), has_annotations);
}

std::vector<StoredSnapshot> load_snapshots(const std::vector<std::string>& paths, std::vector<std::string>& notes) {
    std::vector<StoredSnapshot> snapshots;
    for (const std::string& path : paths) {
        const std::size_t before = snapshots.size();
        std::vector<std::string> passed_over;
        for (const std::string& file : snapshot_files(path)) {
            if (file == path || has_annotations(file)) {
                std::ranges::move(read_snapshots(read_file(file), file), std::back_inserter(snapshots));
            } else {
                passed_over.emplace_back(base_name(file));
            }
        }
        if (snapshots.size() == before && paths.size() > 1) {
            throw usage_error(path + " holds no labelled snapshots", "score runs and snapshots in separate commands");
        }
        if (!passed_over.empty()) {
            notes.push_back("files without annotations were not read: " + join(passed_over, ", "));
        }
    }
    std::size_t position = 0;
    for (StoredSnapshot& stored : snapshots) {
        ++position;
        stored.id = trim(stored.id).empty() ? std::to_string(position) : std::string(trim(stored.id));
        if (stored.annotation) {
            stored.annotation->bottleneck = as_identifier(stored.annotation->bottleneck);
            if (stored.annotation->bottleneck.empty()) {
                stored.annotation.reset();
            }
        }
    }
    return snapshots;
}

Subset subset_named(std::string_view text) {
    const std::string word = lower_case(trim(text));
    if (word == "odd" || word == "even") {
        return Subset{.parity = word == "odd" ? 1 : 0};
    }
    const std::vector<std::string_view> ends = split(word, '-');
    const auto first = parse_unsigned(ends.front());
    const auto last = ends.back().empty() ? Subset().last : parse_unsigned(ends.back());
    if (ends.size() > 2 || !first || !last || *first > *last) {
        throw usage_error(fmt::format("--only cannot be \"{}\"", text), "use odd, even, or a range such as 1-50");
    }
    return {*first, *last};
}

std::uint64_t number_of(std::string_view id, std::size_t position) {
    constexpr std::string_view digits = "0123456789";
    id = id.substr(0, id.find_last_of(digits) + 1);
    return parse_unsigned(id.substr(id.find_last_not_of(digits) + 1)).value_or(position);
}

std::vector<MetricName> optional_metrics(const std::vector<StoredSnapshot>& snapshots) {
    const auto labels_with = [&](const auto& is_wanted) {
        std::set<std::string_view> labels;
        for (const StoredSnapshot& stored : snapshots) {
            if (stored.annotation && is_wanted(stored.snapshot)) {
                labels.insert(stored.annotation->bottleneck);
            }
        }
        return labels.size();
    };
    const std::size_t all = labels_with([](const Snapshot& /*any*/) { return true; });
    std::vector<MetricName> optional;
    std::ranges::copy_if(metrics, std::back_inserter(optional), [&](const Metric& metric) {
        return 2 * labels_with([&](const Snapshot& snapshot) { return snapshot.has(metric); }) <= all;
    });
    return optional;
}

} // namespace iosage::workflow
