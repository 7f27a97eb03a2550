#include "process/batch_jobs.h"

#include <algorithm>
#include <array>

#include "base/child_process.h"
#include "base/duration.h"
#include "base/error.h"
#include "base/text.h"

namespace iosage::process {
namespace {

std::string output_of(std::vector<std::string> words) {
    try {
        const CapturedOutput output;
        return ChildProcess({std::move(words), {}, output.fd()}).wait().is_success() ? output.text() : "";
    } catch (const Error&) {
        return "";
    }
}

/// From lines of STATE|TIME. The tasks of an array run side by side, so the longest counts.
std::optional<BatchJobs::State> parse_state(std::string_view lines) {
    constexpr std::array<std::string_view, 6> unfinished{"PENDING",   "CONFIGURING", "RUNNING",
                                                         "SUSPENDED", "REQUEUED",    "RESIZING"};
    std::optional<BatchJobs::State> state;
    for (const std::string_view line : split(lines, '\n')) {
        const std::vector<std::string_view> fields = split(line, '|');
        if (const auto seconds = fields.size() == 2 ? parse_duration(fields[1]) : std::nullopt) {
            const BatchJobs::State before = state.value_or(BatchJobs::State());
            state = {std::max(before.seconds, *seconds),
                     before.is_finished && std::count(unfinished.begin(), unfinished.end(), trim(fields[0])) == 0};
        }
    }
    return state;
}

} // namespace

BatchJobs::~BatchJobs() {
    for (const std::string& id : ids_) {
        if (!is_finished_) {
            output_of({"scancel", id});
        }
    }
}

void BatchJobs::find_in(std::string_view output) {
    constexpr std::string_view announcement = "Submitted batch job ";
    for (std::string_view line : split(output.substr(0, output.rfind('\n') + 1), '\n')) {
        const bool is_announced = line.starts_with(announcement);
        line.remove_prefix(is_announced ? announcement.size() : 0);
        const std::string_view id = line.substr(0, line.find(is_announced ? ' ' : ';'));
        if ((is_announced || is_expected_) && !id.empty() && std::all_of(id.begin(), id.end(), is_digit)) {
            ids_.emplace(id);
        }
    }
}

std::string BatchJobs::names() const {
    return join(std::vector(ids_.begin(), ids_.end()), ", ");
}

std::optional<BatchJobs::State> BatchJobs::ask() {
    State total;
    for (const std::string& id : ids_) {
        // The controller forgets a job minutes after its end, and not every site keeps accounts.
        auto state = parse_state(output_of({"squeue", "--noheader", "--states=all", "--format=%T|%M", "-j", id}));
        if (!state) {
            state = parse_state(output_of({"sacct", "-n", "-X", "-P", "-o", "State,Elapsed", "-j", id}));
        }
        if (!state) {
            return std::nullopt;
        }
        total.seconds += state->seconds;
        total.is_finished = total.is_finished && state->is_finished;
    }
    is_finished_ = total.is_finished;
    return total;
}

} // namespace iosage::process
