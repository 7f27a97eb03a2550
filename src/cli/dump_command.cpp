#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/common_options.h"
#include "cli/terminal.h"
#include "core/summarise/scan.h"
#include "core/totals.h"
#include "export/dump/dump.h"
#include "formats/darshan/dxt.h"

namespace iosage::cli {
namespace {

struct DumpOptions {
    InputOptions input;
    OutputOptions output;
    Settings settings;
    std::vector<std::string> modules;
    bool total = false;
    bool dxt = false;
    bool events = false;
    bool anonymise = false;
};

ModuleSet parse_modules(const std::vector<std::string>& lists) {
    ModuleSet modules;
    for (const std::string& name : split_lists(lists)) {
        const auto module = module_named(name);
        if (!module) {
            const auto known = std::views::transform(all_modules, [](Module other) { return info(other).name; });
            throw usage_error(fmt::format("unknown module \"{}\"", name),
                              fmt::format("use one of {}", fmt::join(known, ", ")));
        }
        modules.add(*module);
    }
    return modules;
}

exporting::DumpOptions dump_options(const DumpOptions& options) {
    const ModuleSet named = parse_modules(options.modules);
    const bool segments = options.dxt || named.has_any(dxt_modules);
    if (options.events &&
        (options.dxt || options.total || options.input.merge || options.anonymise || !named.empty())) {
        throw usage_error("--events prints a trace's calls as they are",
                          "leave out --dxt, --total, --merge, --module and --anonymize");
    }
    if (segments && (options.total || options.input.merge)) {
        throw usage_error("DXT segments can be neither totalled nor merged", "leave out --total and --merge");
    }
    if (segments) {
        return {options.output.format(), exporting::DumpContent::segments,
                named.has_any(dxt_modules) ? named : dxt_modules};
    }
    const ModuleSet usual = options.total ? totalled_modules : ModuleSet::all();
    return {options.output.format(), options.total ? exporting::DumpContent::totals : exporting::DumpContent::records,
            named.empty() ? usual : named};
}

void dump(const DumpOptions& options, exporting::DumpOptions what, const Settings& settings, Profile profile,
          const InputFile* log) {
    const advise::PublicWords public_words =
        options.anonymise ? advise::load_public_words(settings) : advise::PublicWords();
    advise::Anonymiser anonymiser(public_words);
    if (options.anonymise) {
        advise::anonymise(profile, anonymiser);
        what.rename_host = [&anonymiser](std::string_view host) { return anonymiser.hide_name(host); };
    }
    OutputFile out(options.output.path);
    const std::vector<std::string> warnings = exporting::write_dump(out, profile, log, what);
    out.commit();
    print_warnings(profile.source, warnings);
    if (what.content == exporting::DumpContent::segments && !profile.present.has_any(dxt_modules)) {
        print_warning(profile.source, "there are no DXT records; a job records them with DXT_ENABLE_IO_TRACE=1");
    }
}

void dump_events(const DumpOptions& options, const formats::Source& source, const std::string& name) {
    if (source.trace() == nullptr) {
        throw Error(ErrorKind::unsupported, name, "a Darshan log holds counters, not calls",
                    "--dxt prints its segments, if it has any; iosage run records a trace");
    }
    OutputFile out(options.output.path);
    const std::vector<std::string> warnings = exporting::write_events(out, *source.trace(), options.output.format());
    out.commit();
    print_warnings(name, warnings);
}

ExitStatus dump_main(const DumpOptions& options) {
    const exporting::DumpOptions what = dump_options(options);
    const Settings settings = resolve_settings(options.settings);
    formats::InputList inputs = options.input.resolve(settings);
    protect_inputs(options.output.path, inputs.paths, settings);
    check_writable(options.output.path);
    if (options.input.merge) {
        formats::MergedInputs merged = formats::read_merged(inputs, what.modules, settings.threads.value_or(0));
        inputs.errors.insert(inputs.errors.end(), merged.errors.begin(), merged.errors.end());
        if (merged.profile) {
            dump(options, what, settings, std::move(*merged.profile), nullptr);
        }
    } else if (inputs.paths.size() > 1) {
        throw usage_error(fmt::format("dump prints one log, and {} were given", inputs.paths.size()),
                          "name one, or join a job's processes with --merge");
    } else if (!inputs.paths.empty() && options.events) {
        dump_events(options, inputs.open(0), inputs.paths[0]);
    } else if (!inputs.paths.empty()) {
        const formats::Source source = inputs.open(0);
        Profile profile = source.read_profile(what.modules, settings.threads.value_or(0));
        if (what.format == render::Format::json && source.darshan_log() != nullptr &&
            profile.present.has_any(dxt_modules)) {
            profile.events = scan(*darshan::open_dxt_trace(*source.darshan_log(), profile), {}, 1).summary;
        }
        dump(options, what, settings, std::move(profile), source.darshan_log());
    }
    std::ranges::for_each(inputs.errors, print_error);
    return inputs.errors.empty() ? ExitStatus::done : ExitStatus::failed;
}

} // namespace

Action declare_dump(Command& command) {
    const auto options = std::make_shared<DumpOptions>();
    add_input_options(command, options->input, options->settings);
    add_output_options(command, options->output, {render::Format::text, render::Format::json, render::Format::csv});
    command.flag("--total", options->total, "Print each module's totals, as darshan-parser --total does");
    command.flag("--dxt", options->dxt, "Print the traced segments, as darshan-dxt-parser does");
    command.flag("--events", options->events, "Print every call of a trace");
    command.repeated("--module", "NAME,...", options->modules, "Only these modules, such as POSIX,LUSTRE");
    add_anonymise_option(command, options->anonymise);
    command.examples(R"(  iosage dump job.darshan                 every counter, as darshan-parser prints them
  iosage dump job.darshan --total
  iosage dump job.darshan --module POSIX -o posix.csv
  iosage dump job.darshan --dxt --format json
  iosage dump trace/ --events -o calls.csv)");
    return [options] { return dump_main(*options); };
}

} // namespace iosage::cli
