#include <fmt/format.h>

#include <algorithm>

#include "base/csv_reader.h"
#include "base/limits.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/workflow/cells.h"
#include "formats/workflow/json_walk.h"
#include "formats/workflow/nextflow_record.h"
#include "formats/workflow/readers.h"

namespace iosage::workflow {
namespace {

constexpr std::string_view copy_the_report = "copy the report again, or give the run's trace file";

Error report_is_cut_off(const InputFile& file) {
    return {ErrorKind::truncated, file.name(), "the report ends before its list of tasks does", copy_the_report};
}

/// Where the object starts that the page's script assigns to window.data. Other scripts in it only use that name.
std::size_t start_of_data(std::string_view page) {
    constexpr std::string_view name = "window.data";
    constexpr std::string_view blanks = " \t\r\n";
    for (std::size_t at = page.find(name); at != std::string_view::npos; at = page.find(name, at + 1)) {
        const std::size_t sign = page.find_first_not_of(blanks, at + name.size());
        const std::size_t value =
            sign < page.size() && page[sign] == '=' ? page.find_first_not_of(blanks, sign + 1) : page.size();
        if (value < page.size() && page[value] == '{') {
            return value;
        }
    }
    return std::string_view::npos;
}

/// Nextflow escapes texts for JavaScript, which differs from JSON only in \'. The lines keep their numbers.
std::string as_json(std::string_view page, std::size_t start) {
    std::string json(static_cast<std::size_t>(std::ranges::count(page.substr(0, start), '\n')), '\n');
    json.reserve(json.size() + page.size() - start);
    for (std::size_t at = start; at < page.size(); ++at) {
        if (page[at] == '\\' && at + 1 < page.size()) {
            ++at;
            json += page[at] == '\'' ? "" : "\\";
        }
        json += page[at];
    }
    return json;
}

/// From the engine's start to its end, which is more than the tasks show.
std::optional<double> stated_duration(std::string_view page) {
    constexpr std::string_view before = "duration: <strong>";
    const std::size_t at = page.find(before);
    const std::string_view rest = at == std::string_view::npos ? "" : page.substr(at + before.size());
    return parse_elapsed(rest.substr(0, rest.find('<')));
}

/// Walks {"trace": [{"task_id": "1", ...}, ...]}, and stops at the end of that list. It keeps no script.
class ReportWalk final : public JsonWalk, public NextflowRecord {
public:
    explicit ReportWalk(const std::string& source) : source_(source), tasks_(source, {}) {}

    Workflow read(const InputFile& json) {
        walk(json);
        if (!is_in_list_) {
            throw Error(ErrorKind::invalid, source_,
                        "the report lists no tasks, as Nextflow leaves them out above report.maxTasks",
                        "give the file that nextflow run -with-trace writes, or raise report.maxTasks");
        }
        return tasks_.finish("report");
    }

    [[nodiscard]] bool has(NextflowField field) const override { return value_of(field).has_value(); }
    [[nodiscard]] std::string_view text(NextflowField field) const override {
        const std::optional<std::string>& value = value_of(field);
        return !value || is_unknown(*value) ? "" : std::string_view(*value);
    }
    [[nodiscard]] Error bad_value(NextflowField field, std::string_view example) const override {
        // All tasks stand on one line.
        return {ErrorKind::invalid, fmt::format("{}:{}", source_, line()),
                fmt::format("cannot read \"{}\" as the {} of task {}",
                            printable(remove_secrets(text(field)).text.substr(0, 80)),
                            nextflow_fields[static_cast<std::size_t>(field)], count_),
                fmt::format("write it like {}, or {}", example, copy_the_report)};
    }

private:
    static constexpr int list_depth = 2;
    static constexpr int task_depth = 3;

    [[nodiscard]] const std::optional<std::string>& value_of(NextflowField field) const {
        return values_[static_cast<std::size_t>(field)];
    }

    void visit(std::string_view key, const JsonValue& value) override {
        if (depth_ == 1 && key == "trace") {
            is_in_list_ = value.type == JsonValue::Type::list;
            if (!is_in_list_) {
                stop();
            }
        } else if (is_in_list_ && depth_ == task_depth) {
            if (const std::optional<NextflowField> field = nextflow_field(key)) {
                values_[static_cast<std::size_t>(*field)] = value.text;
            }
        }
        depth_ += value.opens() ? 1 : 0;
    }

    void leave() override {
        if (is_in_list_ && depth_ == task_depth) {
            ++count_;
            tasks_.add(*this);
            values_ = {};
        }
        if (--depth_ < (is_in_list_ ? list_depth : 1)) {
            stop();
        }
    }

    std::string source_;
    NextflowTasks tasks_;
    std::array<std::optional<std::string>, nextflow_fields.size()> values_;
    std::size_t count_ = 0;
    int depth_ = 0;
    bool is_in_list_ = false;
};

} // namespace

Workflow read_nextflow_report(const InputFile& file) {
    if (file.size() > limits::nextflow_report_bytes) {
        throw Error(
            ErrorKind::limit, file.name(),
            fmt::format("the report is larger than the limit of {}", format_bytes(limits::nextflow_report_bytes)),
            "give the run's trace file, which may be of any size");
    }
    Buffer buffer;
    const std::string page = decode_text(file.range(0, file.size(), buffer));
    const std::size_t start = start_of_data(page);
    if (start == std::string::npos) {
        throw report_is_cut_off(file);
    }
    try {
        Workflow workflow = ReportWalk(file.name()).read(InputFile::from_bytes(file.name(), as_json(page, start)));
        // That of a resumed run leaves out the cached tasks, which count here.
        if (std::ranges::count(workflow.tasks, TaskState::cached, &Task::state) == 0) {
            workflow.makespan = stated_duration(page);
        }
        return workflow;
    } catch (const Error& error) {
        if (error.kind() == ErrorKind::truncated) {
            throw report_is_cut_off(file);
        }
        throw;
    }
}

} // namespace iosage::workflow
