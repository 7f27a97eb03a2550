#pragma once

#include "explore/compared_runs.h"
#include "explore/exploration.h"
#include "render/document.h"
#include "render/format.h"
#include "support/sqlite/database.h"

namespace iosage::explore {

/// In any format but JSON lines. Text and Markdown show only the views named in `page_views`.
std::string render_exploration(const Exploration& exploration, render::Format format, render::TextStyle style,
                               const std::vector<std::string>& page_views);

void write_exploration_title(render::Document& page, const Exploration& exploration);
/// Or a line that says why there are none.
void write_exploration_findings(render::Document& page, const Exploration& exploration);
void write_exploration_page(render::Document& page, const Exploration& exploration,
                            const std::vector<std::string>& views);
std::string exploration_json(const Exploration& exploration);

/// As text, Markdown, JSON, CSV or HTML.
std::string render_compared_runs(const ComparedRuns& compared, render::Format format, render::TextStyle style);

/// One set of fields serves JSON, CSV and SQLite, so that they cannot drift apart.
struct Field {
    std::string_view name;
    /// Empty for unknown.
    sqlite::Value value;
};
using Row = std::vector<Field>;

Row workload_row(const Exploration& exploration);
Row subject_row(const Workload& workload, const Subject& subject);
Row finding_row(const Workload& workload, const Bottleneck& finding);
Row reason_row(const Reason& reason);
Row phase_row(const Phase& phase);
Row straggler_row(const Straggler& straggler);
Row size_row(const Workload& workload, std::size_t bin);

} // namespace iosage::explore
