#include "cli/fleet_options.h"

namespace iosage::cli {

const std::string& FleetOptions::path() const {
    if (store.empty() == named_store.empty()) {
        throw usage_error(store.empty() ? "no store was named" : "two stores were named",
                          "name the one that iosage fleet scan has made; iosage fleet merge joins several");
    }
    return store.empty() ? named_store : store;
}

void add_fleet_filters(Command& command, FleetOptions& options) {
    fleet::Filter& filter = options.filter;
    const auto day = [&command](const std::string& name, std::optional<std::int64_t>& target, const std::string& help) {
        command.option(
            name, "DATE", [name, &target](const std::string& text) { target = day_option(name, text); }, help);
    };
    command.argument("STORE", options.store, "A store, or a CSV table of jobs");
    command.option("--store", "FILE", options.named_store, "The same");
    day("--since", filter.since, "Only jobs that started on this day (UTC) or later");
    day("--until", filter.until, "Only those of this day or earlier");
    command.repeated("--user", "PATTERN", filter.users, "Only this user's jobs; repeat it for several");
    command.repeated("--app,--application", "PATTERN", filter.applications, "Only this application's; likewise");
    command.repeated("--pattern", "NAME", filter.patterns, "Only those that show one of these patterns");
    command.repeated("--verdict", "NAME", filter.verdicts,
                     "Only those with one of these verdicts; outdated gives those to scan again");
    command.integer("--min-processes", filter.least_processes, 0, INT32_MAX, "Only those of so many processes or more");
}

void add_fleet_options(Command& command, FleetOptions& options) {
    add_fleet_filters(command, options);
    command.flag("--anonymize", options.anonymise, "Hide the names of users, applications, projects and files");
}

void add_sacct_option(Command& command, FleetOptions& options) {
    command.option("--sacct", "FILE", options.sacct, "Join the output of sacct, for node-hours and projects");
}

void add_cluster_options(Command& command, ClusterOptions& options) {
    command.size("--min-bytes", options.least_bytes, "Cluster only jobs that moved so much (default: 100M)");
    command.integer("--sample", options.request.sample, 10, INT32_MAX,
                    "Build the hierarchy from at most N jobs, and assign the rest (default: 90000)");
    command.integer("--seed", options.request.seed, 0, INT64_MAX, "For the sample and the held-out jobs (default: 1)");
}

} // namespace iosage::cli
