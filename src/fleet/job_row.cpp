#include "fleet/job_row.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/hash.h"
#include "base/json_writer.h"
#include "base/statistics.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/units.h"
#include "detect/budget/budget_report.h"
#include "detect/budget/savings.h"
#include "detect/total_features.h"
#include "fleet/schema.h"

namespace iosage::fleet {
namespace {

using sqlite::Row;
using sqlite::Value;
using Layout = JsonWriter::Layout;

Value whole(double number) {
    constexpr double largest = 9e18;
    return static_cast<std::int64_t>(std::clamp(number, 0.0, largest));
}

template <class Number> Value or_null(const std::optional<Number>& number) {
    return number ? Value(*number) : Value();
}

double bytes_of(Record record) {
    return record.amount(posix::BYTES_READ) + record.amount(posix::BYTES_WRITTEN);
}

void add_file_classes(const RecordTable& records, Row& row) {
    struct File {
        std::int64_t rank;
        double read = 0;
        double written = 0;
    };
    IdIndex index(records.size());
    std::vector<File> files;
    files.reserve(records.size());
    for (const Record record : records) {
        const std::uint32_t number = index.insert(record.id());
        File& file = number == files.size() ? files.emplace_back(File{record.rank()}) : files[number];
        file.rank = file.rank == record.rank() ? file.rank : shared_rank;
        file.read += record.amount(posix::BYTES_READ);
        file.written += record.amount(posix::BYTES_WRITTEN);
    }
    const auto add_class = [&](std::size_t count_column, std::size_t bytes_column, const auto& is_member) {
        double count = 0;
        double bytes = 0;
        for (const File& file : files) {
            count += is_member(file) ? 1 : 0;
            bytes += is_member(file) ? file.read + file.written : 0;
        }
        row[count_column] = whole(count);
        row[bytes_column] = whole(bytes);
    };
    row[column::FILES] = std::int64_t{index.size()};
    add_class(column::UNIQUE_FILES, column::UNIQUE_BYTES, [](const File& file) { return file.rank != shared_rank; });
    add_class(column::READ_ONLY_FILES, column::READ_ONLY_BYTES,
              [](const File& file) { return file.read > 0 && file.written == 0; });
    add_class(column::WRITE_ONLY_FILES, column::WRITE_ONLY_BYTES,
              [](const File& file) { return file.read == 0 && file.written > 0; });
}

void add_counters(Record total, Row& row) {
    const auto add = [&](std::size_t place, std::size_t counter) {
        row[place] = total.integer(counter) < 0 ? Value() : Value(total.integer(counter));
    };
#define IOSAGE_ADD_COUNTER(name) add(column::name, posix::name);
    IOSAGE_FLEET_COUNTERS(IOSAGE_ADD_COUNTER)
}

double collective_share(const detect::Activity& activity) {
    double collective = 0;
    double all = 0;
    for (const detect::FileUse& file : activity.files) {
        collective += file.is_collective ? file.amounts[detect::Amount::bytes] : 0;
        all += file.amounts[detect::Amount::bytes];
    }
    return share_of(collective, all);
}

bool is_slow_target(const detect::Finding& finding) {
    return finding.id.starts_with(detect::slow_target_id);
}

/// Six digits keep the rows short.
float brief(double number) {
    return static_cast<float>(number);
}

/// Not a number, which is written as null, if the calls were not timed.
float cost_of(const detect::Finding& finding, const detect::Diagnosis& diagnosis) {
    return diagnosis.job.has_durations ? brief(finding.seconds) : NAN;
}

std::string patterns_json(const detect::Diagnosis& diagnosis) {
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_object();
    bool has_slow_target = false;
    for (const detect::Finding& finding : diagnosis.findings) {
        if (!is_slow_target(finding) || !std::exchange(has_slow_target, true)) {
            json.key(is_slow_target(finding) ? detect::slow_target_id : finding.id).begin_array();
            json.value(cost_of(finding, diagnosis)).value(finding.worth_changing ? 1 : 0).end_array();
        }
    }
    json.end_object();
    return text;
}

Value slow_targets_json(const detect::JobView& job, const detect::Diagnosis& diagnosis) {
    if (std::ranges::none_of(diagnosis.findings, is_slow_target)) {
        return {};
    }
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_array();
    for (const detect::Finding& finding : diagnosis.findings) {
        if (is_slow_target(finding)) {
            const auto mount = job.profile().job.mounts.find(job.activity().files[finding.members.at(0)].name);
            json.begin_array().value(mount ? mount->point : "").value(finding.storage_targets.at(0));
            json.value(brief(finding.seconds)).end_array();
        }
    }
    json.end_array();
    return text;
}

Value text_if_any(const std::string& text) {
    return text.empty() ? Value() : Value(text);
}

/// Slow targets share one line. Lines under a hundred-thousandth of the longest only lengthen the row.
std::string time_budget_json(const detect::TimeBudget& budget) {
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_object();
    double in_slow_targets = 0;
    for (const detect::BudgetLine& line : budget.lines) {
        if (line.cause.starts_with(detect::slow_target_id)) {
            in_slow_targets += line.seconds;
        } else if (line.seconds >= budget.lines[0].seconds / 100'000) {
            json.field(line.cause, brief(line.seconds));
        }
    }
    if (in_slow_targets > 0) {
        json.field(detect::slow_target_id, brief(in_slow_targets));
    }
    json.end_object();
    return text;
}

Value costly_files_json(const std::vector<detect::CostlyFiles>& found) {
    if (found.empty()) {
        return {};
    }
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_object();
    for (const auto& [path, seconds] : found) {
        json.field(printable(path), brief(seconds));
    }
    json.end_object();
    return text;
}

/// What the job got from its file system, if that says what the storage can do for so many processes.
std::optional<double> rate_to_learn_from(const detect::JobView& job, const detect::Diagnosis& diagnosis) {
    // Less may never have left the page cache.
    constexpr double least_bytes = 100 * MiB;
    constexpr double least_seconds = 0.5;
    const std::optional<detect::Reference>& work = diagnosis.budget.reference;
    const auto is_costly = [&](const detect::Finding& finding) { return finding.seconds > job.io_seconds() / 4; };
    if (!work || work->mount.empty() || work->bytes < least_bytes || work->seconds < least_seconds ||
        !diagnosis.job.is_complete || job.data().concentration > 0.5 ||
        std::ranges::any_of(diagnosis.findings, is_costly)) {
        return std::nullopt;
    }
    return work->bytes / work->seconds;
}

void add_budget(const detect::JobView& job, const detect::Diagnosis& diagnosis, Row& row) {
    const detect::Savings savings = detect::total_savings(job, diagnosis);
    row[column::recoverable_seconds] = savings.expected;
    row[column::least_recoverable_seconds] = savings.least;
    row[column::most_recoverable_seconds] = savings.most;
    row[column::cause] = text_if_any(savings.cause);
    row[column::unexplained_seconds] = savings.unexplained;
    row[column::lead] = text_if_any(savings.lead);
    row[column::time_budget] = time_budget_json(diagnosis.budget);
    row[column::reference_rate] = or_null(rate_to_learn_from(job, diagnosis));
    row[column::costly_files] = costly_files_json(detect::costliest_data(job));
    row[column::costly_software] = costly_files_json(detect::costliest_software(job));
}

std::string diagnosis_json(const detect::Diagnosis& diagnosis) {
    std::string text;
    JsonWriter json(text, Layout::one_line);
    json.begin_object().key("findings").begin_array();
    for (const detect::Finding& finding : diagnosis.findings) {
        json.begin_object().field("id", finding.id).field("title", finding.title);
        json.field("probability", brief(finding.probability.value_or(NAN)))
            .field("seconds", cost_of(finding, diagnosis));
        json.field("max_speedup", brief(finding.max_speedup.value_or(NAN)));
        json.field("expected_speedup", finding.speedup ? brief(finding.speedup->expected) : NAN);
        json.field("worth_changing", finding.worth_changing).key("files").begin_array();
        for (const detect::NamedFiles& files : finding.files) {
            json.value(files.pattern);
        }
        json.end_array().key("evidence").begin_array();
        for (const detect::Evidence& evidence : finding.evidence) {
            json.value(evidence.text);
        }
        json.end_array().end_object();
    }
    json.end_array().field("warnings", diagnosis.warnings).end_object();
    return text;
}

} // namespace

std::string_view failed_cleaning_rule(const Profile& profile) {
    double bytes = 0;
    double requests = 0;
    bool has_negative_time = false;
    for (const Record record : profile.table(Module::posix)) {
        bytes += bytes_of(record);
        requests += record.amount(posix::READS) + record.amount(posix::WRITES);
        has_negative_time = has_negative_time || record.real(posix::F_READ_TIME) < 0 ||
                            record.real(posix::F_WRITE_TIME) < 0 || record.real(posix::F_META_TIME) < 0;
    }
    const std::array<bool, cleaning_rules.size()> fails{profile.table(Module::posix).empty(),
                                                        profile.job.runtime_seconds.value_or(0) < 1,
                                                        bytes < KiB,
                                                        requests < 1,
                                                        !profile.has_durations,
                                                        has_negative_time};
    const auto first = static_cast<std::size_t>(std::find(fails.begin(), fails.end(), true) - fails.begin());
    return first == fails.size() ? "" : cleaning_rules[first].name;
}

std::string make_key(double start_time, std::uint64_t hash) {
    constexpr double latest = 0xfffffffff;
    return fmt::format("{:09x}{:015x}", static_cast<std::uint64_t>(start_time > 0 ? std::min(start_time, latest) : 0),
                       hash >> 4U);
}

std::string_view log_name(std::string_view path) {
    std::string_view name = base_name(path);
    name = name.ends_with(".gz") || name.ends_with(".bz2") ? name.substr(0, name.rfind('.')) : name;
    return name.ends_with(".darshan_partial") ? name.substr(0, name.rfind('_')) : name;
}

std::string file_system_of(const detect::JobView& job, const detect::Diagnosis& diagnosis) {
    if (diagnosis.budget.reference) {
        return printable(diagnosis.budget.reference->mount);
    }
    // A job that only opens and probes has no reference.
    const std::vector<detect::FileUse>& files = job.activity().files;
    const auto costliest = std::ranges::max_element(
        files, {}, [](const detect::FileUse& file) { return file.amounts[detect::Amount::top_layer_seconds]; });
    return costliest == files.end() ? "" : printable(job.file_system_of(*costliest).path);
}

std::string key_of(const Profile& profile) {
    const Job& job = profile.job;
    std::uint64_t hash = hash_text(job.command, hash_text(log_name(profile.source)));
    for (const Word word :
         {integer_word(job.id.value_or(0)), integer_word(job.user_id.value_or(0)), integer_word(job.processes),
          real_word(job.start_time.value_or(0)), real_word(job.runtime_seconds.value_or(0))}) {
        hash = mix(hash, word);
    }
    for (const Record record : profile.table(Module::posix)) {
        hash = mix(hash, record.id() + record.word(posix::F_META_TIME));
    }
    return make_key(job.start_time.value_or(0), hash);
}

/// Darshan names a log USER_PROGRAM_idJOB-...
std::string user_of(const Profile& profile) {
    const std::string_view name = base_name(profile.source);
    std::size_t mark = name.rfind("_id");
    while (mark != std::string_view::npos && mark > 0 && (mark + 3 == name.size() || !is_digit(name[mark + 3]))) {
        mark = name.rfind("_id", mark - 1);
    }
    if (mark != std::string_view::npos) {
        const std::string_view front = name.substr(0, mark);
        const std::string program = fmt::format("_{}", profile.job.program());
        const std::size_t end =
            lower_case(front).ends_with(lower_case(program)) ? front.size() - program.size() : front.find('_');
        if (end != std::string_view::npos && end > 0) {
            return std::string(front.substr(0, end));
        }
    }
    return profile.job.user_id ? std::to_string(*profile.job.user_id) : "";
}

std::string application_of(const Job& job) {
    if (job.program().starts_with("python")) {
        const std::vector<std::string_view> words = split_words(job.command);
        for (std::size_t index = 1; index < words.size(); ++index) {
            if (words[index].ends_with(".py")) {
                return std::string(base_name(words[index]));
            }
            if (words[index - 1] == "-m") {
                return std::string(words[index]);
            }
        }
    }
    return std::string(job.program());
}

std::optional<double> throughput_of(const Profile& profile) {
    const RecordTable& records = profile.table(Module::posix);
    IdIndex ranks(records.size());
    std::vector<double> own_seconds(records.size());
    double shared_seconds = 0;
    double bytes = 0;
    for (const Record record : records) {
        bytes += bytes_of(record);
        if (record.is_shared()) {
            shared_seconds += record.seconds(posix::F_SLOWEST_RANK_TIME);
            continue;
        }
        const std::uint32_t rank = ranks.insert(integer_word(record.rank()));

        own_seconds[rank] += record.seconds(posix::F_READ_TIME) + record.seconds(posix::F_WRITE_TIME) +
                             record.seconds(posix::F_META_TIME);
    }
    const double seconds =
        profile.resolution == Resolution::totals
            ? profile.slowest_rank_seconds[static_cast<std::size_t>(Module::posix)].value_or(0)
            : shared_seconds + (own_seconds.empty() ? 0 : *std::max_element(own_seconds.begin(), own_seconds.end()));
    constexpr double shortest = 1e-9;
    return seconds >= shortest ? std::optional(bytes / seconds) : std::nullopt;
}

JobEntry describe_job(detect::JobView& job, const detect::Diagnosis& diagnosis, const std::string& model) {
    const Profile& profile = job.profile();
    const detect::JobSummary& summary = diagnosis.job;
    const std::string_view dropped = failed_cleaning_rule(profile);
    const detect::JobTotals totals = detect::job_totals(profile);
    Row row(column::count);
    row[column::key] = key_of(profile);
    row[column::source] = printable(profile.source);
    row[column::model] = model;
    row[column::job_id] = or_null(summary.id);
    row[column::user_id] = or_null(profile.job.user_id);
    row[column::user] = printable(user_of(profile));
    row[column::application] = printable(application_of(profile.job));
    row[column::start_time] = or_null(summary.start_time);
    row[column::processes] = summary.processes;
    row[column::runtime_seconds] = or_null(summary.runtime_seconds);
    row[column::io_seconds] = or_null(summary.io_seconds);
    row[column::bytes_read] = summary.bytes_read ? whole(*summary.bytes_read) : Value();
    row[column::bytes_written] = summary.bytes_written ? whole(*summary.bytes_written) : Value();
    row[column::complete] = std::int64_t{summary.is_complete ? 1 : 0};
    row[column::dropped] = dropped.empty() ? Value() : Value(std::string(dropped));
    row[column::verdict] = std::string(name_of(diagnosis.verdict));
    row[column::file_system] = text_if_any(file_system_of(job, diagnosis));
    if (summary.io_seconds) {
        add_budget(job, diagnosis, row);
    }
    row[column::patterns] = patterns_json(diagnosis);
    row[column::slow_targets] = slow_targets_json(job, diagnosis);
    if (!totals.posix.empty()) {
        row[column::throughput] = or_null(throughput_of(profile));
        add_counters(Record(totals.posix.data()), row);
        if (profile.resolution == Resolution::records) {
            add_file_classes(profile.table(Module::posix), row);
            row[column::collective_share] = collective_share(job.activity());
            row[column::concentration] = job.data().concentration.value_or(0);
        }
    }
    Row details{row[column::key], diagnosis_json(diagnosis), Value(), Value()};
    if (dropped.empty()) {
        details[2] = pack_behaviour(job.data());
        details[3] = pack_numbers(totals.values);
    }
    return {std::move(row), std::move(details)};
}

std::optional<PatternCost> take_pattern(std::string_view& text) {
    const std::size_t start = text.find('"');
    const std::size_t end = text.find("\": [", start + 1);
    const std::size_t close = text.find(']', end);
    if (start == std::string_view::npos || close == std::string_view::npos) {
        return std::nullopt;
    }
    PatternCost cost{text.substr(start + 1, end - start - 1), 0, text[close - 1] == '1'};
    std::from_chars(text.data() + end + 4, text.data() + close, cost.seconds);
    text.remove_prefix(close);
    return cost;
}

std::string title_of_cause(const CauseTitles& titles, const std::string& cause) {
    const auto found = titles.find(cause);
    return found == titles.end() ? cause : found->second;
}

CauseTitles cause_titles(std::span<const detect::Card> cards) {
    CauseTitles titles = detect::plain_line_labels();
    titles.emplace(no_budget, "In jobs without a budget");
    for (const detect::Card& card : cards) {
        titles.emplace(card.name, card.title);
    }
    return titles;
}

std::optional<NamedSeconds> take_seconds(std::string_view& text) {
    const std::size_t start = text.find('"');
    std::size_t end = start;
    while (end != std::string_view::npos && (end == start || text[end] == '\\')) {
        end += end == start ? 1 : 2;
        while (end < text.size() && text[end] != '"' && text[end] != '\\') {
            ++end;
        }
        end = end < text.size() ? end : std::string_view::npos;
    }
    constexpr std::size_t to_value = std::string_view(R"(": )").size();
    if (end == std::string_view::npos || end + to_value > text.size()) {
        return std::nullopt;
    }
    NamedSeconds entry{text.substr(start + 1, end - start - 1)};
    const char* const rest =
        std::from_chars(text.data() + end + to_value, text.data() + text.size(), entry.seconds).ptr;
    text.remove_prefix(static_cast<std::size_t>(rest - text.data()));
    return entry;
}

} // namespace iosage::fleet
