#include "cli/fleet_options.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/text.h"
#include "cli/size_option.h"
#include "detect/one_stripe.h"
#include "detect/slow_targets.h"

namespace iosage::cli {

const std::string& FleetOptions::path() const {
    if (store.empty() == named_store.empty()) {
        throw usage_error(store.empty() ? "no store was named" : "two stores were named",
                          "name the one that iosage fleet scan has made; iosage fleet merge joins several");
    }
    return store.empty() ? named_store : store;
}

void add_fleet_options(Command& command, FleetOptions& options) {
    fleet::Filter& filter = options.filter;
    const auto day = [&command](const std::string& name, std::optional<std::int64_t>& target, const std::string& help) {
        const auto set = [name, &target](const std::string& text) {
            if (!(target = parse_day(text))) {
                throw usage_error(fmt::format("{} cannot be \"{}\"", name, text), "use a date such as 2026-03-31");
            }
        };
        command.option(name, "DATE", set, help);
    };
    command.argument("STORE", options.store, "A store, or a CSV table of jobs");
    command.option("--store", "FILE", options.named_store, "The same");
    day("--since", filter.since, "Only jobs that started on this day (UTC) or later");
    day("--until", filter.until, "Only those of this day or earlier");
    command.repeated("--user", "PATTERN", filter.users, "Only this user's jobs; repeat it for several");
    command.repeated("--app,--application", "PATTERN", filter.applications, "Only this application's; likewise");
    command.repeated("--pattern", "NAME", filter.patterns, "Only those that show one of these patterns");
    command.option(
        "--min-processes", "N",
        [&filter](const std::string& text) {
            filter.least_processes = integer_option("--min-processes", text, 0, INT32_MAX);
        },
        "Only those of so many processes or more");
    command.flag("--anonymize", options.anonymise, "Hide the names of users, applications, projects and files");
}

void add_sacct_option(Command& command, FleetOptions& options) {
    command.option("--sacct", "FILE", options.sacct, "Join the output of sacct, for node-hours and projects");
}

void add_cluster_options(Command& command, ClusterOptions& options) {
    command.option(
        "--min-bytes", "SIZE",
        [&options](const std::string& text) {
            options.least_bytes = static_cast<double>(size_option("--min-bytes", text));
        },
        "Cluster only jobs that moved so much (default: 100M)");
    command.option(
        "--sample", "N",
        [&options](const std::string& text) {
            options.request.sample = static_cast<std::size_t>(integer_option("--sample", text, 10, INT32_MAX));
        },
        "Build the hierarchy from at most N jobs, and assign the rest (default: 90000)");
    command.option(
        "--seed", "N",
        [&options](const std::string& text) {
            options.request.seed = static_cast<std::uint64_t>(integer_option("--seed", text, 0, INT64_MAX));
        },
        "For the sample and the held-out jobs (default: 1)");
}

std::vector<std::string> stored_pattern_names(const Settings& settings) {
    std::vector<std::string> names =
        detect::pattern_names(detect::load_cards(KnowledgeFiles(settings.knowledge.value_or(""))));
    names.insert(names.end(), {std::string(detect::one_stripe_id), std::string(detect::slow_target_id)});
    return names;
}

void check_filter(const fleet::Filter& filter, const std::vector<std::string>& known) {
    if (filter.since && filter.until && filter.since > filter.until) {
        throw usage_error("--since is after --until", "swap them");
    }
    for (const std::string& pattern : filter.patterns) {
        if (std::ranges::count(known, pattern) == 0) {
            throw usage_error(fmt::format("--pattern cannot be \"{}\"", pattern), "use one of " + join(known, ", "));
        }
    }
}

} // namespace iosage::cli
