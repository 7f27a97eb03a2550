#include "tune/process/batch_jobs.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/calendar.h"
#include "base/child_process.h"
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

/// Slurm adds states with each release, and a job in one that we do not know must still be cancelled.
bool is_final(std::string_view state) {
    constexpr std::string_view final_states = "BOOT_FAIL CANCELLED COMPLETED COMPLETING DEADLINE FAILED NODE_FAIL "
                                              "OUT_OF_MEMORY PREEMPTED REVOKED STAGE_OUT TIMEOUT";
    // sacct writes "CANCELLED by 1000".
    return is_among(state.substr(0, state.find(' ')), final_states);
}

/// The same number on our own cluster is someone else's job.
std::string output_about(const BatchJobs::Id& job, std::vector<std::string> words) {
    words.push_back(job.number);
    if (!job.cluster.empty()) {
        words.push_back("--clusters=" + job.cluster);
    }
    return output_of(std::move(words));
}

/// From lines of STATE|TIME. The tasks of an array run side by side, so the longest counts.
std::optional<BatchJobs::State> parse_state(std::string_view lines) {
    std::optional<BatchJobs::State> state;
    for (const std::string_view line : split(lines, '\n')) {
        const std::vector<std::string_view> fields = split(line, '|');
        if (const auto seconds = fields.size() == 2 ? parse_duration(fields[1]) : std::nullopt) {
            const BatchJobs::State before = state.value_or(BatchJobs::State());
            state = {std::max(before.seconds, *seconds), before.is_finished && is_final(trim(fields[0]))};
        }
    }
    return state;
}

} // namespace

BatchJobs::~BatchJobs() {
    for (const Id& id : ids_) {
        if (!is_finished_) {
            output_about(id, {"scancel"});
        }
    }
}

void BatchJobs::find_in(std::string_view output) {
    constexpr std::string_view announcement = "Submitted batch job ";
    for (std::string_view line : split(output.substr(0, output.rfind('\n') + 1), '\n')) {
        const bool is_announced = line.starts_with(announcement);
        line.remove_prefix(is_announced ? announcement.size() : 0);
        const std::string_view before_cluster = is_announced ? " on cluster " : ";";
        const std::size_t cluster = line.find(before_cluster);
        const std::string_view number = trim(line.substr(0, std::min(cluster, line.find(' '))));
        if ((is_announced || (is_expected_ && !contains(line, " "))) && !number.empty() &&
            std::ranges::all_of(number, is_digit)) {
            ids_.insert({std::string(number), std::string(cluster == std::string_view::npos
                                                              ? ""
                                                              : trim(line.substr(cluster + before_cluster.size())))});
        }
    }
}

std::string BatchJobs::names() const {
    const auto name_of = [](const Id& id) { return id.cluster.empty() ? id.number : id.number + " on " + id.cluster; };
    return fmt::to_string(fmt::join(std::views::transform(ids_, name_of), ", "));
}

std::optional<BatchJobs::State> BatchJobs::ask() {
    State total;
    for (const Id& id : ids_) {
        // The controller forgets a job minutes after its end, and not every site keeps accounts.
        auto state = parse_state(output_about(id, {"squeue", "--noheader", "--states=all", "--format=%T|%M", "-j"}));
        if (!state) {
            state = parse_state(output_about(id, {"sacct", "-n", "-X", "-P", "-o", "State,Elapsed", "-j"}));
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
