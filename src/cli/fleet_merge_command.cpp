#include <fmt/format.h>

#include <filesystem>

#include "base/stop_signals.h"
#include "base/units.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "fleet/store.h"

namespace iosage::cli {
namespace {

struct FleetMergeOptions {
    std::vector<std::string> parts;
    std::string store;
};

ExitStatus fleet_merge_main(const FleetMergeOptions& options) {
    if (options.parts.empty() || options.store.empty()) {
        throw usage_error("merge needs stores to read and one to write",
                          "write: iosage fleet merge part*.db --store fleet.db");
    }
    // A part that is missing or wrong shows before anything is written.
    for (const std::string& part : options.parts) {
        static_cast<void>(fleet::Store(part, fleet::Store::Access::read));
    }
    // Ending within a part would leave a journal beside the store, without which a copy of it is damaged.
    const StopSignals signals;
    const fleet::Store store(options.store, fleet::Store::Access::write);
    fleet::StoreWriter writer(store);
    fleet::ChangeCounts counts;
    for (const std::string& part : options.parts) {
        // The target itself is skipped: *.db matches it on a second run.
        if (std::error_code ignored; !std::filesystem::equivalent(part, options.store, ignored)) {
            fleet::merge(fleet::Store(part, fleet::Store::Access::read), writer, counts);
        }
        stop_if_asked();
    }
    print_note(fmt::format("{}: {} added, {} updated, {} there already", options.store,
                           format_count(counts.added, "job"), format_count(counts.updated),
                           format_count(counts.duplicates)));
    return ExitStatus::done;
}

} // namespace

Action declare_fleet_merge(Command& command) {
    const auto options = std::make_shared<FleetMergeOptions>();
    command.arguments("PARTS", options->parts, "Stores, such as those of --shard; they are only read");
    command.option("--store", "FILE", options->store, "The store to add them to; it is made if need be");
    command.examples("  iosage fleet merge part*.db --store fleet.db");
    return [options] { return fleet_merge_main(*options); };
}

} // namespace iosage::cli
