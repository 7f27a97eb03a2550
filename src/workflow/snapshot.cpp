#include "workflow/snapshot.h"

#include <fmt/format.h>

#include <cmath>

#include "base/units.h"

namespace iosage::workflow {

std::optional<double> Snapshot::number(MetricName name) const {
    return has(name) ? std::optional((*this)[name].number) : std::nullopt;
}

void Snapshot::set(MetricName name, std::optional<double> value, Origin origin) {
    readings_[name.place] = value && std::isfinite(*value) ? Reading{origin, *value} : Reading();
}

void Snapshot::set_text(MetricName name, std::string text) {
    readings_[name.place] = text.empty() ? Reading() : Reading{Origin::measured, 0, std::move(text)};
}

void Snapshot::derive(MetricName name, double value, std::vector<MetricName> basis, Origin origin) {
    for (const MetricName part : basis) {
        origin = std::min(origin, (*this)[part].origin);
    }
    if (!has(name) && origin != Origin::absent && std::isfinite(value)) {
        readings_[name.place] = {origin, value, "", std::move(basis)};
    }
}

void Snapshot::complete() {
    const auto of = [this](MetricName name) { return (*this)[name].number; };
    const auto copy = [&](MetricName name, MetricName from) { derive(name, of(from), {from}); };
    const auto divide = [&](MetricName name, MetricName part, MetricName whole, double scale = 1) {
        derive(name, scale * of(part) / of(whole), {part, whole});
    };
    divide("io_time_ratio", "io_time_s", "total_time_s");
    divide("network_util_ratio", "network_bw_mb_s", "network_peak_bw_mb_s");
    divide("avg_io_size_kb", "aggregate_size_mb", "op_count", KiB);
    copy("avg_io_size_kb", "transfer_size_kb");
    divide("iops", "op_count", "io_time_s");

    const double rate = of("read_bw_mb_s") + of("write_bw_mb_s");
    derive("read_share", of("read_bw_mb_s") / rate, {"read_bw_mb_s", "write_bw_mb_s"});
    derive("bw_utilization_ratio", rate / of("peak_storage_bw_mb_s"),
           {"read_bw_mb_s", "write_bw_mb_s", "peak_storage_bw_mb_s"});
    if (const std::string& operation = (*this)["operation"].text; operation == "read" || operation == "write") {
        derive("read_share", operation == "read" ? 1 : 0, {"operation"}, Origin::estimated);
    }

    copy("io_parallelism", "io_workers");
    // No more do I/O than run, but fewer may.
    derive("io_parallelism", of("parallelism"), {"parallelism"},
           of("parallelism") <= 1 ? Origin::measured : Origin::estimated);
    copy("possible_parallelism", of("parallelism") > of("num_tasks") ? MetricName("parallelism") : "num_tasks");

    copy("num_shared_files", "shared_output_files");
    if (of("read_share") < 1 && has("num_shared_files")) {
        derive("writers_per_shared_file", of("num_shared_files") > 0 ? of("parallelism") / of("num_shared_files") : 0,
               {"parallelism", "num_shared_files"}, Origin::estimated);
    }

    derive("num_checkpoints", std::floor(of("total_time_s") / of("checkpoint_interval_s")),
           {"total_time_s", "checkpoint_interval_s"}, Origin::estimated);
    derive("total_checkpoint_io_mb", of("num_checkpoints") * of("checkpoint_size_mb"),
           {"num_checkpoints", "checkpoint_size_mb"});
    derive("checkpoint_share", std::min(of("total_checkpoint_io_mb") / of("aggregate_size_mb"), 1.0),
           {"total_checkpoint_io_mb", "aggregate_size_mb"});
}

std::string plain_value(const Snapshot& snapshot, MetricName name) {
    const Reading& reading = snapshot[name];
    if (name.metric().unit == Unit::text) {
        return reading.text;
    }
    if (name.metric().unit == Unit::flag) {
        return reading.number != 0 ? "true" : "false";
    }
    return reading.number >= 1000 ? fmt::format("{:.0f}", reading.number) : fmt::format("{:.4g}", reading.number);
}

std::string readable_value(const Snapshot& snapshot, MetricName name) {
    const double number = snapshot[name].number;
    switch (name.metric().unit) {
    case Unit::count:
        return number < 10 ? fmt::format("{:.2g}", number) : format_count(std::round(number));
    case Unit::seconds:
        return format_seconds(number);
    case Unit::milliseconds:
        return format_seconds(number / 1000);
    case Unit::share:
        return format_share(number);
    case Unit::percent:
        return format_share(number / 100);
    case Unit::factor:
        return format_factor(number);
    case Unit::kib:
        return format_bytes(number * KiB);
    case Unit::mib:
        return format_bytes(number * MiB);
    case Unit::mib_per_second:
        return format_bytes(number * MiB) + "/s";
    default:
        return plain_value(snapshot, name);
    }
}

std::string phrase_of(const Snapshot& snapshot, MetricName name) {
    const std::string negation = snapshot[name].number != 0 ? "" : "not ";
    return fmt::format(fmt::runtime(name.metric().phrase),
                       name.metric().unit == Unit::flag ? negation : readable_value(snapshot, name));
}

} // namespace iosage::workflow
