#include "formats/workflow/wfformat_entries.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/csv_reader.h"
#include "base/error.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/workflow/json_walk.h"
#include "formats/workflow/readers.h"

namespace iosage::workflow {
namespace {

using Type = JsonValue::Type;
using Entries = WfFormatEntries;

/// The lists and tables that we look into.
enum class Place : std::uint8_t {
    outside,
    root,
    engine,
    workflow,
    specification,
    execution,
    tasks,
    task,
    executed_tasks,
    executed_task,
    parents,
    children,
    inputs,
    outputs,
    files,
    file,
    command,
    machines,
    other,
};

struct Step {
    Place from;
    /// Empty for the items of a list.
    std::string_view key;
    Type type;
    Place to;
};

/// An executed task has the keys of a task.
constexpr auto steps = std::to_array<Step>({
    {Place::task, "parents", Type::list, Place::parents},
    {Place::task, "children", Type::list, Place::children},
    {Place::task, "inputFiles", Type::list, Place::inputs},
    {Place::task, "outputFiles", Type::list, Place::outputs},
    {Place::task, "files", Type::list, Place::files},
    {Place::task, "command", Type::table, Place::command},
    {Place::task, "machines", Type::list, Place::machines},
    {Place::tasks, "", Type::table, Place::task},
    {Place::executed_tasks, "", Type::table, Place::executed_task},
    {Place::files, "", Type::table, Place::file},
    {Place::outside, "", Type::table, Place::root},
    {Place::root, "workflow", Type::table, Place::workflow},
    {Place::root, "runtimeSystem", Type::table, Place::engine},
    {Place::root, "wms", Type::table, Place::engine},
    {Place::workflow, "specification", Type::table, Place::specification},
    {Place::workflow, "execution", Type::table, Place::execution},
    {Place::workflow, "tasks", Type::list, Place::tasks},
    {Place::workflow, "jobs", Type::list, Place::tasks},
    {Place::specification, "tasks", Type::list, Place::tasks},
    {Place::specification, "files", Type::list, Place::files},
    {Place::execution, "tasks", Type::list, Place::executed_tasks},
});

class EntryReader final : public JsonWalk {
public:
    EntryReader(const std::string& source, bool is_day_first) : source_(source), dates_(is_day_first) {}

    Entries read(const InputFile& file) {
        walk(file);
        if (fault_) {
            throw Error(*fault_);
        }
        entries_.dates = dates_.fitting_plan();
        if (entries_.bad_date.empty()) {
            entries_.bad_date = entries_.dates.damaged;
        }
        return std::move(entries_);
    }

private:
    void visit(std::string_view key, const JsonValue& value) override {
        const Place place = places_.back();
        if (place == Place::root && key == "schemaVersion") {
            take_version(value);
        }
        const Place inner =
            place == Place::other || fault_ || value.type == Type::null ? Place::other : take(place, key, value);
        if (value.opens()) {
            places_.push_back(inner);
        }
    }

    void leave() override {
        const Place place = places_.back();
        places_.pop_back();
        if (place == Place::task || place == Place::executed_task) {
            end_task(place);
        } else if (place == Place::file) {
            end_file();
        }
    }

    /// It is thrown at the end, because a version that we do not read may come later and be its cause.
    void fault(std::size_t at, std::string_view cause) {
        if (!fault_) {
            fault_.emplace(ErrorKind::invalid, fmt::format("{}:{}", source_, at), cause,
                           "correct the file; WfCommons' wfcommons-validator.py lists such faults");
        }
    }

    void take_version(const JsonValue& value) {
        entries_.version = trim(value.text);
        const std::string_view version = entries_.version;
        if (parse_unsigned(version.substr(0, version.find('.'))) > 1) {
            throw Error(ErrorKind::unsupported, source_,
                        fmt::format("WfFormat {} is newer than the versions we read, 1.0 to 1.6", printable(version)),
                        "update IOSage, or write the workflow in version 1.6");
        }
    }

    Place take(Place place, std::string_view key, const JsonValue& value) {
        const Place from = place == Place::executed_task ? Place::task : place;
        const auto* step = std::ranges::find_if(steps, [&](const Step& s) { return s.from == from && s.key == key; });
        if (step == steps.end()) {
            take_value(from, key, value);
        } else if (step->type == value.type) {
            begin(place, step->to);
            return step->to;
        } else if (step->to != Place::command && step->to != Place::machines && step->to != Place::engine) {
            const std::string_view unnamed = place == Place::outside ? "the document" : "an item of this list";
            fault(line(), fmt::format("{} must be {}", key.empty() ? unnamed : key,
                                      step->type == Type::list ? "a list" : "an object"));
        }
        return Place::other;
    }

    void begin(Place from, Place place) {
        if (place == Place::task || place == Place::executed_task) {
            task_ = {};
            run_ = {};
            task_.line = run_.line = line();
            is_specified_ = place == Place::task;
        } else if (place == Place::file) {
            file_ = {};
        } else if (place == Place::tasks) {
            entries_.is_one_list = from == Place::workflow;
        }
    }

    void take_value(Place place, std::string_view key, const JsonValue& value) {
        if (place == Place::task) {
            take_task_value(key, value);
        } else if (place == Place::parents) {
            task_.parents.push_back(word("a parent", value));
        } else if (place == Place::children && is_specified_) {
            entries_.children.emplace_back(entries_.tasks.size(), word("a child", value));
        } else if (place == Place::inputs || place == Place::outputs) {
            (place == Place::inputs ? task_.inputs : task_.outputs).push_back(file_number(text("a file's id", value)));
        } else if (place == Place::file) {
            take_file_value(key, value);
        } else if (place == Place::machines && run_.node == Entries::none && value.type == Type::text) {
            run_.node = word(key, value);
        } else if (place == Place::command && key == "program") {
            take_program(value.text);
        } else if (key == "name" && place == Place::root) {
            entries_.name = value.text;
        } else if (key == "name" && place == Place::engine) {
            entries_.engine = lower_case(value.text);
        } else if (place == Place::workflow || place == Place::execution) {
            take_renamed(key, value, "makespanInSeconds", "makespan", entries_.makespan);
        }
    }

    void take_task_value(std::string_view key, const JsonValue& value) {
        if (key == "id") {
            task_.id = word(key, value);
        } else if (key == "name") {
            task_.name = word(key, value);
        } else if (key == "category") {
            task_.category = word(key, value);
        } else if (key == "avgCPU") {
            run_.cpu_percent = number(key, value);
        } else if (key == "machine" && value.type == Type::text) {
            run_.node = word(key, value);
        } else if (key == "executedAt" && !is_unknown(value.text)) {
            run_.start = dates_.read(trim(value.text));
            if (!run_.start && entries_.bad_date.empty()) {
                entries_.bad_date = value.text;
            }
        } else if (take_renamed(key, value, "readBytes", "bytesRead", run_.read)) {
            run_.old_read = key == "bytesRead";
        } else if (take_renamed(key, value, "writtenBytes", "bytesWritten", run_.written)) {
            run_.old_written = key == "bytesWritten";
        } else if (!take_renamed(key, value, "runtimeInSeconds", "runtime", run_.runtime)) {
            take_renamed(key, value, "coreCount", "cores", run_.cores);
        }
    }

    void take_file_value(std::string_view key, const JsonValue& value) {
        if (key == "id" || (key == "name" && file_.name.empty())) {
            file_.name = text(key, value);
        } else if (key == "path") {
            file_.folder = text(key, value);
        } else if (key == "link") {
            file_.link = lower_case(text(key, value));
        } else {
            take_renamed(key, value, "sizeInBytes", "size", file_.bytes);
        }
    }

    /// Nextflow's "program" is the task's whole script.
    void take_program(std::string_view program) {
        program = trim(program);
        if (!program.empty() && std::ranges::none_of(program, is_blank)) {
            run_.program = entries_.words.number_of(base_name(command_without_secrets(program)));
        }
    }

    /// A metric whose key has changed between versions. Where a file has both, the new one counts.
    bool take_renamed(std::string_view key, const JsonValue& value, std::string_view new_key, std::string_view old_key,
                      std::optional<double>& metric) {
        if (key != new_key && (key != old_key || metric)) {
            return false;
        }
        metric = number(key, value);
        return true;
    }

    void end_task(Place place) {
        if (task_.id == Entries::none && task_.name == Entries::none) {
            fault(task_.line, "a task has neither an id nor a name");
        } else if (place == Place::executed_task) {
            run_.task = task_.id == Entries::none ? task_.name : task_.id;
            entries_.executed.push_back(run_);
        } else {
            if (entries_.is_one_list || run_.runtime) {
                run_.task = static_cast<Index>(entries_.tasks.size());
                entries_.executed_in_place.push_back(run_);
            }
            entries_.tasks.push_back(std::move(task_));
        }
        check_count(std::max(entries_.tasks.size(), entries_.executed.size()), "tasks", source_);
    }

    void end_file() {
        if (file_.name.empty()) {
            fault(line(), "a file has neither an id nor a name");
            return;
        }
        const bool is_of_task = places_[places_.size() - 2] == Place::task;
        const Index file = file_number(is_of_task ? file_.folder + file_.name : file_.name);
        // A file that is listed with several sizes has grown.
        entries_.file_bytes[file] = std::max(entries_.file_bytes[file], file_.bytes);
        if (!is_of_task) {
            return;
        }
        if (file_.link != "input" && file_.link != "output") {
            fault(line(), fmt::format("the link of file \"{}\" is neither input nor output", printable(file_.name)));
        }
        (file_.link == "input" ? task_.inputs : task_.outputs).push_back(file);
    }

    std::string_view text(std::string_view what, const JsonValue& value) {
        if (value.type != Type::text && value.type != Type::number) {
            fault(line(), fmt::format("{} must be a text", what));
        }
        return value.text;
    }

    std::optional<double> number(std::string_view key, const JsonValue& value) {
        const std::optional<double> metric = value.type == Type::number ? value.number : parse_real(value.text);
        if (metric >= 0 && metric <= 1e19) {
            return metric;
        }
        if (value.type != Type::text || !is_unknown(value.text)) {
            fault(line(), fmt::format("{} must be a number of 0 or more, not \"{}\"", key,
                                      printable(value.text.substr(0, 80))));
        }
        return std::nullopt;
    }

    Index word(std::string_view what, const JsonValue& value) {
        // A task has an id and a name.
        check_count(entries_.words.size() / 2, "tasks", source_);
        return entries_.words.number_of(text(what, value));
    }

    Index file_number(std::string_view name) {
        const Index file = entries_.files.number_of(name);
        entries_.file_bytes.resize(entries_.files.size());
        check_count(entries_.files.size(), "files", source_);
        return file;
    }

    struct ListedFile {
        std::string name;
        std::string folder;
        std::string link;
        std::optional<double> bytes;
    };

    const std::string& source_;
    DateReader dates_;
    Entries entries_;
    std::optional<Error> fault_;
    std::vector<Place> places_{Place::outside};
    Entries::Specified task_;
    Entries::Executed run_;
    ListedFile file_;
    bool is_specified_ = false;
};

} // namespace

WfFormatEntries read_entries(const InputFile& file, bool is_day_first) {
    return EntryReader(file.name(), is_day_first).read(file);
}

} // namespace iosage::workflow
