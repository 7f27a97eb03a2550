#pragma once

#include <deque>
#include <limits>

#include "base/input_file.h"
#include "base/numbering.h"
#include "formats/workflow/dates.h"
#include "formats/workflow/workflow.h"

namespace iosage::workflow {

/// What a WfFormat file says, before its references are followed: they may come ahead of what they name.
struct WfFormatEntries {
    static constexpr Index none = std::numeric_limits<Index>::max();

    /// A task as it was specified. Its texts count in `words`, its files in `files`.
    struct Specified {
        std::size_t line = 0;
        Index id = none;
        Index name = none;
        Index category = none;
        std::vector<Index> parents;
        std::vector<Index> inputs;
        std::vector<Index> outputs;
    };

    /// A task as it was executed.
    struct Executed {
        std::size_t line = 0;
        /// A word in `executed`, and a place in `tasks` in `executed_in_place`.
        Index task = none;
        Index program = none;
        Index node = none;
        /// Whether these come from the keys that earlier versions had.
        bool old_read = false;
        bool old_written = false;
        std::optional<double> start;
        std::optional<double> runtime;
        std::optional<double> cpu_percent;
        std::optional<double> cores;
        std::optional<double> read;
        std::optional<double> written;
    };

    std::string name;
    std::string version;
    /// The workflow engine, in lower case.
    std::string engine;
    std::optional<double> makespan;
    /// Up to version 1.4 one list holds all, and tasks go by their names.
    bool is_one_list = false;
    /// The first start time that could not be read.
    std::string bad_date;
    DatePlan dates;

    Numbering words;
    std::deque<Specified> tasks;
    /// A place in `tasks`, and a word.
    std::deque<std::pair<Index, Index>> children;
    std::deque<Executed> executed;
    std::deque<Executed> executed_in_place;
    Numbering files;
    std::vector<std::optional<double>> file_bytes;
};

WfFormatEntries read_entries(const InputFile& file, bool is_day_first);

/// The stage of each of `workflow.tasks`, which are in the order of `entries.tasks`. `programs` are words.
void form_stages(const WfFormatEntries& entries, const std::vector<Index>& programs, Workflow& workflow);

} // namespace iosage::workflow
