#include "export/dump/dump_rows.h"
#include "python/recording_frames.h"

namespace iosage::python {
namespace {

using enum Column::Kind;

Frame record_columns() {
    return {{"file", text}, {"rank", integer}, {"record_id", id}};
}

std::string_view name_in(const Profile& profile, RecordId record) {
    return profile.names.find(record).value_or("");
}

sqlite::Value or_unknown(std::string_view name) {
    return name.empty() ? sqlite::Value() : std::string(name);
}

/// Darshan writes -1 for what it did not measure.
void add_counter(Column& column, const exporting::DumpedCounter& counter) {
    if (const auto* whole = std::get_if<std::int64_t>(&counter.value); whole != nullptr && *whole != -1) {
        column.add_integer(*whole);
    } else if (const auto* seconds = std::get_if<double>(&counter.value); seconds != nullptr && *seconds != -1) {
        column.add_real(*seconds);
    } else if (const auto* record = std::get_if<std::uint64_t>(&counter.value); record != nullptr && ~*record != 0) {
        column.add_integer(static_cast<std::int64_t>(*record));
    } else {
        column.add_unknown();
    }
}

void add_counters(Frame& frame, std::size_t first_column, const std::vector<exporting::DumpedCounter>& counters,
                  std::size_t rows) {
    for (std::size_t place = frame.size() - first_column; place < counters.size(); ++place) {
        const auto& value = counters[place].value;
        const Column::Kind whole = std::holds_alternative<std::uint64_t>(value) ? id : integer;
        frame.emplace_back(counters[place].name, std::holds_alternative<double>(value) ? real : whole).reserve(rows);
    }
    auto column = frame.begin() + static_cast<std::ptrdiff_t>(first_column);
    for (const exporting::DumpedCounter& counter : counters) {
        add_counter(*column++, counter);
    }
}

Frame stripe_frame(const Profile& profile) {
    Frame frame = record_columns();
    frame.insert(frame.end(), {{"component", integer},
                               {"extent_start", integer},
                               {"extent_end", integer},
                               {"stripe_size", integer},
                               {"stripe_count", integer},
                               {"pool", text},
                               {"target", integer}});
    const auto known = [](std::int64_t value) { return value < 0 ? sqlite::Value() : value; };
    for (const StripeLayout& layout : profile.layouts) {
        std::int64_t number = 0;
        for (const StripeComponent& component : layout.components) {
            ++number;
            for (const std::int64_t target : component.targets.empty() ? std::vector{-1L} : component.targets) {
                add_row(frame,
                        {or_unknown(name_in(profile, layout.id)), layout.rank, static_cast<std::int64_t>(layout.id),
                         number, known(component.extent_start), known(component.extent_end),
                         known(component.stripe_size), static_cast<std::int64_t>(component.targets.size()),
                         or_unknown(component.pool), known(target)});
            }
        }
    }
    return frame;
}

Frame heatmap_frame(const Profile& profile) {
    Frame frame{{"name", text},        {"rank", integer},       {"start_seconds", real},
                {"end_seconds", real}, {"bytes_read", integer}, {"bytes_written", integer}};
    for (const Heatmap& heatmap : profile.heatmaps) {
        const std::int32_t name = frame[0].code_of(name_in(profile, heatmap.id));
        for (std::size_t bin = 0; bin < std::min(heatmap.bytes_read.size(), heatmap.bytes_written.size()); ++bin) {
            frame[0].codes.push_back(name);
            frame[1].add_integer(heatmap.rank);
            frame[2].add_real(static_cast<double>(bin) * heatmap.bin_seconds);
            frame[3].add_real(static_cast<double>(bin + 1) * heatmap.bin_seconds);
            frame[4].add_integer(heatmap.bytes_read[bin]);
            frame[5].add_integer(heatmap.bytes_written[bin]);
        }
    }
    return frame;
}

} // namespace

Frame counter_frame(const Profile& profile, Module module) {
    if (module == Module::lustre || module == Module::heatmap) {
        return module == Module::lustre ? stripe_frame(profile) : heatmap_frame(profile);
    }
    Frame frame = record_columns();
    frame.insert(frame.end(), {{"mount_point", text}, {"file_system", text}});
    const std::size_t first_counter = frame.size();
    if (profile.resolution == Resolution::totals) {
        add_row(frame, sqlite::Row(first_counter));
        add_counters(frame, first_counter, exporting::dumped_totals(profile, module), 1);
        return frame;
    }
    const auto known = [](const std::string& word) { return word == "UNKNOWN" ? "" : std::string_view(word); };
    exporting::for_each_dumped_record(profile, module, [&](const exporting::DumpedRecord& record) {
        frame[0].add_name(record.name.value_or(""));
        frame[1].add_integer(record.rank);
        frame[2].add_integer(static_cast<std::int64_t>(record.id));
        frame[3].add_name(known(record.mount_point));
        frame[4].add_name(known(record.file_system));
        add_counters(frame, first_counter, record.counters, profile.table(module).size());
    });
    return frame;
}

} // namespace iosage::python
