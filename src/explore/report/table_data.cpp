#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/text.h"
#include "explore/report/html_report.h"
#include "render/html/encoding.h"

namespace iosage::explore {
namespace {

/// The page shows three digits; the others keep the order when it sorts.
double rounded_cell(double value) {
    return parse_real(fmt::format("{:.5g}", value)).value_or(value);
}

std::span<const Subject> costliest(const View& view, double count) {
    return std::span(view.subjects).first(static_cast<std::size_t>(count));
}

/// Rows are arrays, in the order that page/data.js reads, and each text is written once and then named by its
/// number.
class TableDataWriter {
public:
    TableDataWriter(JsonWriter& json, const Exploration& exploration, double share_kept)
        : json_(json), exploration_(exploration), share_kept_(share_kept) {}

    void write() {
        json_.field("isCut", share_kept_ < 1).key("views").begin_array();
        for (const View& view : exploration_.views) {
            write_view(view);
        }
        json_.end_array().field("texts", texts_);
    }

private:
    std::size_t number_of(std::string_view text) {
        constexpr std::size_t longest_text = 1024;
        const auto [entry, is_new] = numbers_.try_emplace(text, texts_.size());
        if (is_new) {
            texts_.push_back(html::shortened(text, longest_text));
        }
        return entry->second;
    }

    [[nodiscard]] double share_of(const View& view) const {
        return share_kept_ * static_cast<double>(view.subjects.size());
    }

    void write_brief_cells(const Subject& subject) {
        const Totals& totals = subject.totals;
        const std::string_view name = subject.name;
        const std::size_t folder_length = name.rfind('/') + 1;
        json_.value(number_of(name.substr(0, folder_length))).value(number_of(name.substr(folder_length)));
        for (const Work* work : {&totals.reads, &totals.writes, &totals.syncs, &totals.metadata}) {
            json_.value(rounded_cell(work->seconds));
        }
        json_.value(std::round(totals.calls())).value(std::round(totals.reads.bytes));
        json_.value(std::round(totals.writes.bytes)).value(rounded_cell(subject.lost_seconds));
    }

    void write_further_cells(const Subject& subject) {
        const Totals& totals = subject.totals;
        json_.value(std::round(totals.reads.calls)).value(std::round(totals.writes.calls));
        json_.value(std::round(totals.small_reads.calls + totals.small_writes.calls));
        json_.value(std::round(totals.random.calls)).value(rounded_cell(totals.slowest_seconds));
        json_.value(totals.files).value(totals.processes).value(number_of(subject.costliest_call));
        json_.value(static_cast<int>(subject.level)).begin_array();
        for (const std::string& id : subject.findings) {
            const std::vector<Bottleneck>& all = exploration_.findings;
            const auto found = std::ranges::find(all, id, &Bottleneck::id);
            json_.value(number_of(found == all.end() ? id : found->title));
        }
        json_.end_array();
    }

    void write_drill_down(const View& parent, const Subject& subject) {
        const std::vector<DrillDown>& all = exploration_.charts.drill_downs;
        const auto found = std::ranges::find_if(
            all, [&](const DrillDown& one) { return one.view == parent.name && one.subject == subject.name; });
        if (found == all.end()) {
            return;
        }
        json_.begin_array();
        for (const View& view : found->views) {
            const auto subjects = costliest(view, std::round(share_of(view)));
            if (subjects.empty()) {
                continue;
            }
            begin_view(view);
            for (const Subject& part : subjects) {
                json_.begin_array();
                write_brief_cells(part);
                json_.end_array();
            }
            json_.end_array().end_object();
        }
        json_.end_array();
    }

    void begin_view(const View& view) {
        json_.begin_object().field("name", number_of(view.name));
        json_.field("count", std::max(view.subject_count, view.subjects.size())).key("rows").begin_array();
    }

    void write_view(const View& view) {
        const auto subjects = costliest(view, std::ceil(share_of(view)));
        if (subjects.empty()) {
            return;
        }
        begin_view(view);
        for (const Subject& subject : subjects) {
            json_.begin_array();
            write_brief_cells(subject);
            write_further_cells(subject);
            write_drill_down(view, subject);
            json_.end_array();
        }
        json_.end_array().end_object();
    }

    JsonWriter& json_;
    const Exploration& exploration_;
    double share_kept_;
    /// Its keys point into the exploration.
    std::unordered_map<std::string_view, std::size_t> numbers_;
    std::vector<std::string> texts_;
};

} // namespace

void write_table_data(JsonWriter& json, const Exploration& exploration, double share_kept) {
    TableDataWriter(json, exploration, share_kept).write();
}

} // namespace iosage::explore
