#include "export/dump/dump_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/lustre_words.h"
#include "core/totals.h"

namespace iosage::exporting {
namespace {

/// The parser prints a dataset's file id last, though it is stored first.
std::size_t word_at(const ModuleInfo& layout, std::size_t place) {
    if (layout.counters[0] == "FILE_REC_ID") {
        return first_counter_word + (place + 1) % layout.counters.size();
    }
    return first_counter_word + place;
}

/// A module's counters, each with its name and a value of its type.
std::vector<DumpedCounter> blank_counters(const ModuleInfo& layout, bool ids_are_unsigned) {
    std::vector<DumpedCounter> counters(layout.counters.size());
    for (std::size_t place = 0; place < counters.size(); ++place) {
        const std::string_view name = layout.counter_at(word_at(layout, place));
        counters[place].name = fmt::format("{}{}", layout.prefix, name);
        if (type_of(name) == CounterType::real) {
            counters[place].value = 0.0;
        } else if (type_of(name) == CounterType::record_id && ids_are_unsigned) {
            counters[place].value = std::uint64_t{0};
        }
    }
    return counters;
}

void set_values(std::vector<DumpedCounter>& counters, const ModuleInfo& layout, Record record) {
    for (std::size_t place = 0; place < counters.size(); ++place) {
        const std::size_t word = word_at(layout, place);
        if (auto* whole = std::get_if<std::int64_t>(&counters[place].value)) {
            *whole = record.integer(word);
        } else if (auto* real = std::get_if<double>(&counters[place].value)) {
            *real = record.real(word);
        } else {
            counters[place].value = record.word(word);
        }
    }
}

void identify(DumpedRecord& dumped, const Profile& profile, RecordId id, std::int64_t rank) {
    const auto name = profile.names.find(id);
    const auto mount = profile.job.mounts.find(name.value_or(""));
    dumped.id = id;
    dumped.rank = rank;
    dumped.name = name;
    dumped.mount_point = mount ? mount->point : "UNKNOWN";
    dumped.file_system = mount ? mount->type : "UNKNOWN";
}

std::string uuid_at(Record record, std::size_t word) {
    const auto bytes =
        std::bit_cast<std::array<unsigned char, 16>>(std::array{record.word(word), record.word(word + 1)});
    std::string text = fmt::format("{:02x}", fmt::join(bytes, ""));
    for (const std::size_t dash : {8U, 13U, 18U, 23U}) {
        text.insert(dash, 1, '-');
    }
    return text;
}

void identify_in_object_store(DumpedRecord& dumped, Module module, Record record) {
    const std::size_t pool = info(module).counters_end();
    const auto is_zero = [&](std::size_t word) { return record.word(word) == 0 && record.word(word + 1) == 0; };
    const bool is_unknown = module == Module::dfs && (is_zero(pool) || is_zero(pool + 2));
    dumped.mount_point = is_unknown ? "UNKNOWN" : uuid_at(record, pool) + ":" + uuid_at(record, pool + 2);
    dumped.file_system = "N/A";
    if (module == Module::daos) {
        dumped.name =
            fmt::format("{}.{}", record.word(pool + uuid_pair_words), record.word(pool + uuid_pair_words + 1));
    }
}

std::vector<DumpedCounter> layout_counters(const StripeLayout& layout) {
    std::vector<DumpedCounter> counters{{"LUSTRE_NUM_COMPONENTS", static_cast<std::int64_t>(layout.components.size())},
                                        {"LUSTRE_NUM_STRIPES", std::int64_t{0}}};
    for (std::size_t index = 0; index < layout.components.size(); ++index) {
        const StripeComponent& component = layout.components[index];
        const auto add = [&](std::string_view field, auto value) {
            counters.push_back({fmt::format("LUSTRE_COMP{}_{}", index + 1, field), std::move(value)});
        };
        const auto stripes = static_cast<std::int64_t>(component.targets.size());
        std::get<std::int64_t>(counters[1].value) += stripes;
        add("STRIPE_SIZE", component.stripe_size);
        add("STRIPE_COUNT", stripes);
        add("STRIPE_PATTERN", std::string(stripe_pattern_name(component.pattern)));
        add("FLAGS", stripe_flag_names(component.flags));
        add("EXT_START", component.extent_start);
        add("EXT_END", component.extent_end);
        add("MIRROR_ID", component.mirror_id);
        add("POOL_NAME", component.pool.empty() ? std::string("N/A") : component.pool);
        for (std::size_t stripe = 0; stripe < component.targets.size(); ++stripe) {
            add(fmt::format("OST_ID_{}", stripe), component.targets[stripe]);
        }
    }
    return counters;
}

std::vector<DumpedCounter> heatmap_counters(const Heatmap& heatmap) {
    std::vector<DumpedCounter> counters{{"HEATMAP_F_BIN_WIDTH_SECONDS", heatmap.bin_seconds}};
    for (std::size_t bin = 0; bin < heatmap.bytes_read.size(); ++bin) {
        counters.push_back({fmt::format("HEATMAP_READ_BIN_{}", bin), heatmap.bytes_read[bin]});
    }
    for (std::size_t bin = 0; bin < heatmap.bytes_written.size(); ++bin) {
        counters.push_back({fmt::format("HEATMAP_WRITE_BIN_{}", bin), heatmap.bytes_written[bin]});
    }
    return counters;
}

} // namespace

std::string DumpedCounter::text() const {
    if (const double* real = std::get_if<double>(&value)) {
        // Most timers are 0, and fixed digits are slow to work out.
        return std::bit_cast<std::uint64_t>(*real) == 0 ? "0.000000" : fmt::format("{:.6f}", *real);
    }
    return std::visit([](const auto& other) { return fmt::to_string(other); }, value);
}

void for_each_dumped_record(const Profile& profile, Module module,
                            const std::function<void(const DumpedRecord&)>& visit) {
    DumpedRecord dumped;
    if (module == Module::lustre) {
        for (const StripeLayout& layout : profile.layouts) {
            if (layout.system == StorageKind::lustre) {
                identify(dumped, profile, layout.id, layout.rank);
                dumped.counters = layout_counters(layout);
                visit(dumped);
            }
        }
    } else if (module == Module::heatmap) {
        for (const Heatmap& heatmap : profile.heatmaps) {
            identify(dumped, profile, heatmap.id, heatmap.rank);
            dumped.counters = heatmap_counters(heatmap);
            visit(dumped);
        }
    }
    dumped.counters = blank_counters(info(module), true);
    for (const Record record : profile.table(module)) {
        identify(dumped, profile, record.id(), record.rank());
        if (info(module).trailing_words > 0) {
            identify_in_object_store(dumped, module, record);
        }
        set_values(dumped.counters, info(module), record);
        visit(dumped);
    }
}

std::vector<DumpedCounter> dumped_totals(const Profile& profile, Module module) {
    std::vector<DumpedCounter> counters;
    const RecordTable& table = profile.table(module);
    if (totalled_modules.has(module) && !table.empty()) {
        const std::vector<Word> total = total_record(table, CommonValues::as_parser);
        counters = blank_counters(info(module), false);
        set_values(counters, info(module), profile.resolution == Resolution::totals ? table[0] : Record(total.data()));
    }
    // A sum of unmeasured timers is unmeasured too.
    for (DumpedCounter& counter : counters) {
        if (!profile.has_durations && counter.name.ends_with("_TIME")) {
            counter.value = -1.0;
        } else if (!profile.has_durations && counter.name.ends_with("_TIME_SIZE")) {
            counter.value = std::int64_t{-1};
        }
    }
    return counters;
}

} // namespace iosage::exporting
