#include "base/unicode.h"
#include "cli/commands.h"
#include "cli/fleet_options.h"
#include "cli/terminal.h"
#include "fleet/report/conversation_page.h"
#include "fleet/selected_jobs.h"

namespace iosage::cli {
namespace {

struct FleetPagesOptions {
    FleetOptions fleet;
    fleet::StatsRequest request;
    std::string folder;
    render::Format format = render::Format::html;
    Settings settings;
};

ExitStatus fleet_pages_main(const FleetPagesOptions& options) {
    if (options.folder.empty()) {
        throw usage_error("no folder was named for the pages", "write: iosage fleet pages fleet.db -o pages");
    }
    const Settings settings = resolve_settings(options.settings);
    const diagnose::Diagnoser diagnoser(settings, advise::DetectorKind::model);
    const fleet::SelectedJobs selected(options.fleet.path(), options.fleet.filter, false, settings);
    const std::vector<fleet::WrittenPage> pages =
        fleet::write_pages(selected.stats(options.request, options.fleet.sacct), *selected.store, diagnoser,
                           options.folder, options.format);
    OutputFile out("");
    for (const fleet::WrittenPage& page : pages) {
        out.write(printable(page.path) + '\n');
    }
    out.commit();
    if (pages.empty()) {
        print_note("no page was written, as no job of a known user has anything to save");
    }
    return ExitStatus::done;
}

} // namespace

Action declare_fleet_pages(Command& command) {
    const auto options = std::make_shared<FleetPagesOptions>();
    const auto set_format = [&format = options->format](const std::string& text) {
        format = fleet::page_format("--format", text);
    };
    add_fleet_filters(command, options->fleet);
    add_sacct_option(command, options->fleet);
    command.integer("--top", options->request.top, 1, INT32_MAX, "Write pages for so many conversations (default: 10)");
    command.option("-o,--output", "FOLDER", output_to(options->folder), "Write the pages to this folder");
    command.option("-f,--format", "FORMAT", set_format, "html, markdown or text (default: html)");
    add_model_options(command, options->settings);
    command.examples(R"(  iosage fleet pages fleet.db -o pages
  iosage fleet pages fleet.db --user ann --since 2026-01-01 --format text -o pages)");
    return [options] { return fleet_pages_main(*options); };
}

} // namespace iosage::cli
