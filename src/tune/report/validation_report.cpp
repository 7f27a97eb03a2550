#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "base/text.h"
#include "base/units.h"
#include "render/render.h"
#include "tune/report/report.h"

namespace iosage::tune {
namespace {

using Layout = JsonWriter::Layout;

/// With the three digits that tell runs apart.
std::string format_run_seconds(double seconds) {
    const int decimals = seconds < 0.1 ? 4 : (seconds < 1 ? 3 : (seconds < 10 ? 2 : 1));
    return seconds >= 100 || seconds == std::round(seconds) ? format_count(seconds) + " s"
                                                            : fmt::format("{:.{}f} s", seconds, decimals);
}

/// A ratio that is not 1 must not look like it.
std::string format_ratio(double ratio) {
    return ratio != 1 && (std::abs(ratio - 1) < 0.005 || ratio < 0.1) ? fmt::format("{:.3f}×", ratio)
                                                                      : format_factor(ratio);
}

std::optional<double> median_seconds(const Validation& validation, Side side) {
    std::vector<double> seconds;
    seconds.reserve(validation.measured.pairs.size());
    for (const Pair& pair : validation.measured.pairs) {
        seconds.push_back(side == Side::baseline ? pair.baseline_seconds : pair.candidate_seconds);
    }
    return median(std::move(seconds));
}

const std::optional<BytesMoved>& bytes_of(const Validation& validation, Side side) {
    return side == Side::baseline ? validation.measured.baseline_bytes : validation.measured.candidate_bytes;
}

void write_sides(render::Document& page, const Validation& validation) {
    for (const Side side : {Side::baseline, Side::candidate}) {
        std::vector<std::string> facts;
        if (const auto seconds = median_seconds(validation, side); seconds && validation.speedup) {
            facts.push_back("median " + format_run_seconds(*seconds));
        }
        if (const auto& bytes = bytes_of(validation, side)) {
            facts.push_back(fmt::format("read {}, wrote {}", format_bytes(bytes->read), format_bytes(bytes->written)));
        }
        page.labelled_item(side == Side::baseline ? "Baseline:" : "Candidate:",
                           side == Side::baseline ? validation.baseline : validation.candidate);
        if (!facts.empty()) {
            page.detail(join(facts, "; "));
        }
    }
}

/// The last column plots each ratio on a logarithmic scale, beside a bar at 1.
void write_pairs(render::Document& page, const std::vector<Pair>& pairs) {
    constexpr std::size_t width = 31;
    double low = 0.99;
    double high = 1.01;
    for (const Pair& pair : pairs) {
        low = std::min(low, pair.ratio());
        high = std::max(high, pair.ratio());
    }
    const auto column_of = [&](double ratio) {
        return static_cast<std::size_t>(std::lround(std::log(ratio / low) / std::log(high / low) * (width - 1)));
    };
    render::Table table{{"Pair", "First", "Baseline", "Candidate", "Speed-up", ""}, {}, 0};
    for (const Pair& pair : pairs) {
        std::string strip;
        for (std::size_t column = 0; column < width; ++column) {
            strip += column == column_of(pair.ratio()) ? "●" : (column == column_of(1) ? "│" : "·");
        }
        table.rows.push_back({std::to_string(table.rows.size() + 1), std::string(name_of(pair.first)),
                              format_run_seconds(pair.baseline_seconds), format_run_seconds(pair.candidate_seconds),
                              format_ratio(pair.ratio()), strip});
    }
    table.header.back() = column_of(1) < width / 4       ? "1× → faster" + std::string(width - 11, ' ')
                          : column_of(1) > 3 * width / 4 ? "slower ← 1×"
                                                         : "← slower" + std::string(width - 16, ' ') + "faster →";
    page.table(table);
}

void write_page(render::Document& page, const Validation& validation) {
    page.title(describe_verdict(validation));
    write_measurements(page, validation);
    page.notes(validation.measured.warnings);
}

void write_side(JsonWriter& json, const Validation& validation, Side side) {
    const auto& bytes = bytes_of(validation, side);
    json.key(name_of(side)).begin_object(Layout::one_line);
    json.field("description", side == Side::baseline ? validation.baseline : validation.candidate);
    json.field("median_seconds", median_seconds(validation, side));
    json.field("bytes_read", bytes ? std::optional(bytes->read) : std::nullopt);
    json.field("bytes_written", bytes ? std::optional(bytes->written) : std::nullopt).end_object();
}

void write_json(JsonWriter& json, const Validation& validation) {
    write_validation_fields(json.begin_object().field("schema_version", render::schema_version), validation);
    json.end_object();
}

} // namespace

std::string describe_pair(const Pair& pair) {
    return fmt::format("baseline {}, candidate {}, {}", format_run_seconds(pair.baseline_seconds),
                       format_run_seconds(pair.candidate_seconds), format_ratio(pair.ratio()));
}

std::string describe_verdict(const Validation& validation) {
    if (!validation.speedup) {
        return validation.verdict == Verdict::invalid ? "Invalid: " + validation.measured.fault : "Not measured";
    }
    constexpr std::array<std::string_view, 3> words{"Faster", "Slower", "No significant change"};
    const Speedup& speedup = *validation.speedup;
    if (validation.is_screening) {
        return fmt::format("{} in {}", format_ratio(speedup.median),
                           format_count(validation.measured.pairs.size(), "pair"));
    }
    return fmt::format("{}{}: {} ({:.1f}% interval {} to {}, {})", words.at(static_cast<std::size_t>(speedup.verdict)),
                       validation.is_unequal_work && !validation.has_same_results ? ", with unequal work" : "",
                       format_ratio(speedup.median), std::min(100 * speedup.coverage, 99.9), format_ratio(speedup.low),
                       format_ratio(speedup.high), format_count(validation.measured.pairs.size(), "pair"));
}

void write_measurements(render::Document& page, const Validation& validation) {
    write_sides(page, validation);
    if (!validation.measured.fault_output.empty()) {
        page.labelled_item("Its last words:", "");
        page.code(validation.measured.fault_output);
    }
    if (!validation.speedup) {
        page.gap();
        return;
    }
    write_pairs(page, validation.measured.pairs);
    page.paragraph(fmt::format("The speed-up is the median ratio of total wall times{}. Seed of the order: {}.",
                               validation.measured.is_timed_by_slurm ? ", from Slurm and without the queue" : "",
                               validation.seed));
    page.paragraph(validation.checks.size() == 1
                       ? "Only the exit status was checked. To check the results too, use --check-output or --check."
                       : "Checked: " + join(validation.checks, "; "));
    if (validation.is_unequal_work) {
        page.paragraph(validation.has_same_results
                           ? "The results are the same, but the change gives up durability or a check (class C)."
                           : "The change gives up data or durability (class C), so the two do not do equal work.");
    }
}

void write_verdict_fields(JsonWriter& json, const Validation& validation) {
    json.field("verdict", name_of(validation.verdict));
    if (const std::optional<Speedup>& speedup = validation.speedup) {
        json.field("speedup", speedup->median).field("interval", std::vector{speedup->low, speedup->high});
        json.field("coverage", speedup->coverage);
    } else {
        json.key("speedup").null().key("interval").null().key("coverage").null();
    }
}

void write_validation_fields(JsonWriter& json, const Validation& validation) {
    const Measurements& measured = validation.measured;
    write_verdict_fields(json, validation);
    json.field("reason", render::or_null(measured.fault));
    json.field("unequal_work", validation.is_unequal_work).field("checks", validation.checks);
    json.field("timed_by", measured.is_timed_by_slurm ? "slurm" : "clock").field("seed", validation.seed);
    write_side(json, validation, Side::baseline);
    write_side(json, validation, Side::candidate);
    json.field("planned_pairs", validation.planned_pairs).key("pairs").begin_array();
    for (const Pair& pair : measured.pairs) {
        json.begin_object(Layout::one_line).field("first", name_of(pair.first));
        json.field("baseline_seconds", pair.baseline_seconds).field("candidate_seconds", pair.candidate_seconds);
        json.field("ratio", pair.ratio()).end_object();
    }
    json.end_array().field("warnings", measured.warnings);
}

std::string render_validation(const Validation& validation, render::Format format, render::TextStyle style) {
    return render::render(validation, format, style, write_page, write_json);
}

} // namespace iosage::tune
