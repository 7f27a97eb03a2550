#include "core/totals.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"

namespace iosage::inline core {
namespace {

/// Damaged logs can hold any value, and signed overflow is undefined.
std::int64_t wrapping_sum(std::int64_t a, std::int64_t b) {
    return static_cast<std::int64_t>(integer_word(a) + integer_word(b));
}

enum class Rule { sum, last, maximum, earliest, elsewhere };

Rule rule_for(Module module, std::string_view counter) {
    if (counter.starts_with("ACCESS") || counter.starts_with("STRIDE") || contains(counter, "_RANK") ||
        counter.starts_with("F_MAX_") || counter.ends_with("_TIME_SIZE") ||
        (module == Module::daos && counter == "NB_OPS")) {
        return Rule::elsewhere;
    }
    if (counter == "MODE" || counter == "RENAMED_FROM" || counter == "OBJ_OTYPE" || counter.ends_with("_ALIGNMENT") ||
        counter.ends_with("CHUNK_SIZE") || counter.ends_with("CELL_SIZE")) {
        return Rule::last;
    }
    if (counter.starts_with("MAX_BYTE_") || counter.ends_with("_END_TIMESTAMP")) {
        return Rule::maximum;
    }
    return counter.ends_with("_START_TIMESTAMP") ? Rule::earliest : Rule::sum;
}

double fold_real(Rule rule, double total, double value) {
    if (rule == Rule::sum) {
        return total + value;
    }
    if (rule == Rule::maximum) {
        return std::max(total, value);
    }
    return value > 0 && (total == 0 || value < total) ? value : total;
}

/// A module's counters by their rules, worked out once: a fleet's scan totals every log.
struct Folds {
    std::vector<std::size_t> integer_sums;
    std::vector<std::pair<std::size_t, Rule>> other_integers;
    std::vector<std::pair<std::size_t, Rule>> reals;
    std::int64_t least_sum = -1;
    /// Places of counters; 0 where the module has none. Pairs are for reads and writes, or the fastest and slowest
    /// rank.
    std::array<std::size_t, 2> longest_times{};
    std::array<std::size_t, 2> longest_sizes{};
    std::array<std::size_t, 2> extreme_ranks{};
    std::array<std::size_t, 2> extreme_times{};
    std::array<std::size_t, 2> volumes{};
    std::array<std::size_t, 3> timers{};
    std::array<std::size_t, 2> common_values{};
};

const Folds& folds_of(Module wanted) {
    static const auto all = [] {
        std::array<Folds, all_modules.size()> by_module;
        for (const Module module : all_modules) {
            Folds& folds = by_module[static_cast<std::size_t>(module)];
            const auto word = [&](std::string_view counter) { return info(module).word_of(counter).value_or(0); };
            folds.longest_times = {word("F_MAX_READ_TIME"), word("F_MAX_WRITE_TIME")};
            folds.longest_sizes = {word("MAX_READ_TIME_SIZE"), word("MAX_WRITE_TIME_SIZE")};
            folds.extreme_ranks = {word("FASTEST_RANK"), word("SLOWEST_RANK")};
            folds.extreme_times = {word("F_FASTEST_RANK_TIME"), word("F_SLOWEST_RANK_TIME")};
            folds.volumes = {word("BYTES_READ"), word("BYTES_WRITTEN")};
            folds.timers = {word("F_READ_TIME"), word("F_WRITE_TIME"), word("F_META_TIME")};
            folds.common_values = {word("ACCESS1_ACCESS"), word("STRIDE1_STRIDE")};
            folds.least_sum = module == Module::stdio || module == Module::mpiio ? INT64_MIN : -1;
            for (std::size_t at = first_counter_word; at < info(module).counters_end(); ++at) {
                const Rule rule = rule_for(module, info(module).counter_at(at));
                const bool is_real = type_of(info(module).counter_at(at)) == CounterType::real;
                if (rule == Rule::sum && !is_real) {
                    folds.integer_sums.push_back(at);
                } else if (rule != Rule::elsewhere) {
                    (is_real ? folds.reals : folds.other_integers).emplace_back(at, rule);
                }
            }
        }
        return by_module;
    }();
    return all[static_cast<std::size_t>(wanted)];
}

class Totaller {
public:
    explicit Totaller(const RecordTable& table)
        : table_(table), folds_(folds_of(table.module())), total_(info(table.module()).record_words()) {}

    std::vector<Word> total(CommonValues common_values) && {
        total_[rank_word] = integer_word(shared_rank);
        fold_plain_counters();
        keep_slowest_call(folds_.longest_times[0], folds_.longest_sizes[0]);
        keep_slowest_call(folds_.longest_times[1], folds_.longest_sizes[1]);
        find_extreme_ranks();
        for (const std::size_t values : folds_.common_values) {
            if (values != 0) {
                store(values, common_values == CommonValues::exact ? most_common(values) : merge_as_parser(values));
            }
        }
        return std::move(total_);
    }

private:
    struct Common {
        std::int64_t count = 0;
        std::int64_t value = 0;
        auto operator<=>(const Common&) const = default;
    };
    using TopFour = std::array<Common, common_value_count>;

    void fold_plain_counters() {
        const Record total(total_.data());
        for (const Record record : table_) {
            for (const std::size_t at : folds_.integer_sums) {
                const std::int64_t sum = wrapping_sum(total.integer(at), record.integer(at));
                total_[at] = integer_word(std::max(sum, folds_.least_sum));
            }
            for (const auto& [at, rule] : folds_.other_integers) {
                total_[at] = rule == Rule::last ? record.word(at)
                                                : integer_word(std::max(total.integer(at), record.integer(at)));
            }
            for (const auto& [at, rule] : folds_.reals) {
                total_[at] = real_word(fold_real(rule, total.real(at), record.real(at)));
            }
        }
    }

    void keep_slowest_call(std::size_t time, std::size_t size) {
        for (const Record record : table_) {
            if (time != 0 && record.real(time) > Record(total_.data()).real(time)) {
                total_[time] = record.word(time);
                total_[size] = record.word(size);
            }
        }
    }

    void find_extreme_ranks() {
        bool one_file = true;
        for (const Record record : table_) {
            one_file = one_file && record.id() == table_[0].id();
        }
        for (const bool slowest : {false, true}) {
            const std::size_t rank = folds_.extreme_ranks[slowest ? 1 : 0];
            const std::size_t time = folds_.extreme_times[slowest ? 1 : 0];
            if (one_file) {
                find_extreme_rank(rank, time, slowest);
            } else {
                total_[rank] = total_[rank + 1] = integer_word(-1);
            }
        }
    }

    /// A rank's bytes follow its number in the record.
    void find_extreme_rank(std::size_t rank, std::size_t time, bool slowest) {
        const auto& timers = folds_.timers;
        const auto& volumes = folds_.volumes;
        bool first = true;
        for (const Record record : table_) {
            const double seconds = record.is_shared()
                                       ? record.real(time)
                                       : record.real(timers[0]) + record.real(timers[1]) + record.real(timers[2]);
            const double best = Record(total_.data()).real(time);
            if (std::exchange(first, false) || (slowest ? seconds > best : seconds < best)) {
                total_[time] = real_word(seconds);
                total_[rank] = record.word(record.is_shared() ? rank : rank_word);
                total_[rank + 1] =
                    record.is_shared() ? record.word(rank + 1) : record.word(volumes[0]) + record.word(volumes[1]);
            }
        }
    }

    /// The four counts follow the four values in the record.
    static Common common_at(Record record, std::size_t values, std::size_t slot) {
        return {record.integer(values + common_value_count + slot), record.integer(values + slot)};
    }

    void store(std::size_t values, const TopFour& top) {
        for (std::size_t slot = 0; slot < common_value_count; ++slot) {
            total_[values + slot] = integer_word(top[slot].value);
            total_[values + common_value_count + slot] = integer_word(top[slot].count);
        }
    }

    static bool insert(TopFour& top, Common entry) {
        auto* place = std::ranges::find_if(top, [&](Common held) { return held <= entry; });
        if (place == top.end()) {
            return false;
        }
        std::copy_backward(place, top.end() - 1, top.end());
        *place = entry;
        return true;
    }

    [[nodiscard]] TopFour most_common(std::size_t values) const {
        std::map<std::int64_t, std::int64_t> counts;
        for (const Record record : table_) {
            for (std::size_t slot = 0; slot < common_value_count; ++slot) {
                const Common entry = common_at(record, values, slot);
                if (entry.value > 0 && entry.count > 0) {
                    counts[entry.value] = wrapping_sum(counts[entry.value], entry.count);
                }
            }
        }
        TopFour top{};
        for (const auto& [value, count] : counts) {
            insert(top, {count, value});
        }
        return top;
    }

    [[nodiscard]] TopFour merge_as_parser(std::size_t values) const {
        TopFour top{};
        for (const Record record : table_) {
            if (table_.module() != Module::mpiio || record.integer(values) != 0) {
                merge_record(top, record, values);
            }
        }
        return top;
    }

    static void merge_record(TopFour& top, Record record, std::size_t values) {
        std::vector<Common> unmatched;
        for (std::size_t slot = 0; slot < common_value_count; ++slot) {
            const Common entry = common_at(record, values, slot);
            bool matched = false;
            for (Common& held : top) {
                if (held.value == entry.value) {
                    held.count = wrapping_sum(held.count, entry.count);
                    matched = true;
                }
            }
            if (!matched) {
                unmatched.push_back(entry);
            }
        }
        for (const Common entry : unmatched) {
            if (entry.value == 0 || !insert(top, entry)) {
                break;
            }
        }
    }

    const RecordTable& table_;
    const Folds& folds_;
    std::vector<Word> total_;
};

} // namespace

std::vector<Word> total_record(const RecordTable& table, CommonValues common_values) {
    return Totaller(table).total(common_values);
}

} // namespace iosage::inline core
