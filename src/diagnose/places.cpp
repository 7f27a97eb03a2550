#include "diagnose/places.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/glob.h"
#include "base/hash.h"
#include "base/input_file.h"
#include "base/secrets.h"
#include "base/text.h"
#include "formats/iotrace/run_notes.h"
#include "formats/source.h"
#include "support/jobfiles/script.h"

namespace iosage::diagnose {
namespace {

/// A loop may run a million commands, of which the longest have all the samples.
constexpr std::size_t most_placed_commands = 500;
constexpr std::size_t most_gzip_files = 20;

bool is_system_header(std::string_view file) {
    return file.starts_with("/usr/include/") || contains(file, "/include/c++/") || contains(file, "/include/bits/");
}

/// Without debug information, the functions of an installed tool tell a user less than the line that starts it.
bool is_installed_code(std::string_view module) {
    return module.starts_with("/usr/") || module.starts_with("/bin/") || module.starts_with("/lib");
}

/// How well a script's words fit a command that has run; 0 or less if they do not name its program.
int fit_of(const jobfiles::ScriptCommand& written, const std::vector<std::string_view>& ran) {
    const auto has_run = [&](std::string_view word, std::size_t first_words) {
        return std::any_of(ran.begin(), ran.begin() + static_cast<std::ptrdiff_t>(std::min(first_words, ran.size())),
                           [&](std::string_view one) {
                               return base_name(one) == base_name(word) || one.ends_with("=" + std::string(word));
                           });
    };
    int fit = 0;
    bool names_program = false;
    for (const jobfiles::Word& word : written.words) {
        if (word.text.find_first_of("$*?` ") == std::string::npos) {
            fit += has_run(word.text, SIZE_MAX) ? 2 : -1;
            // An interpreter may stand before the script, with an option or two.
            names_program = names_program || has_run(word.text, 4);
        }
    }
    return names_program ? fit : 0;
}

/// The scanner leaves the commands within $(...) as text.
int line_that_names(const std::vector<std::string_view>& ran, std::string_view script) {
    int best_line = 0;
    std::ptrdiff_t best = 0;
    int number = 0;
    for (const std::string_view line : split(script, '\n')) {
        ++number;
        const std::size_t start = std::min(line.find("$("), line.find('`'));
        if (start != std::string_view::npos && !ran.empty() && !trim(line).starts_with('#') &&
            contains(line.substr(start), base_name(ran[0]))) {
            const auto fit =
                1 + std::ranges::count_if(ran, [&](std::string_view word) { return contains(line, word); });
            best_line = fit > best ? number : best_line;
            best = std::max(best, fit);
        }
    }
    return best_line;
}

void place_commands(std::vector<StartedCommand>& commands, double run_end) {
    std::ranges::stable_sort(commands, std::greater(), &StartedCommand::seconds);
    commands.resize(std::min(commands.size(), most_placed_commands));
    SourceTexts texts;
    std::map<std::string, std::string> sources;
    std::map<std::string, std::vector<jobfiles::Step>> scripts;
    for (StartedCommand& command : commands) {
        SourcePlace& place = command.place;
        const auto [script, is_new] = scripts.try_emplace(place.file);
        if (is_new) {
            sources[place.file] = source_text(place.file, run_end);
            script->second = jobfiles::scan_script(
                                 {.path = place.file, .text = sources[place.file], .syntax = jobfiles::Syntax::shell})
                                 .steps;
        }
        int best = 0;
        const std::vector<std::string_view> ran = split_words(command.command);
        for (const jobfiles::Step& step : script->second) {
            if (const int fit = step.is_loop_header ? 0 : fit_of(step.command, ran); fit > best) {
                best = fit;
                place.line = static_cast<int>(step.command.line);
            }
        }
        place.line = place.line > 0 ? place.line : line_that_names(ran, sources[place.file]);
        place.text = remove_secrets(texts.line(place.file, place.line, run_end)).text;
    }
    std::erase_if(commands, [](const StartedCommand& command) { return command.place.line == 0; });
}

std::vector<SourcePlace> find_layout_lines(const std::set<std::string>& files, const detect::Libraries& libraries,
                                           double run_end) {
    constexpr std::size_t most_lines = 200;
    SourceTexts texts;
    std::vector<SourcePlace> found;
    for (const std::string& file : files) {
        const std::string text = is_source_code(file) ? source_text(file, run_end) : "";
        int number = 0;
        for (const std::string_view line : split(text, '\n')) {
            if (++number; found.size() < most_lines && libraries.sets_layout(trim(line))) {
                found.push_back({file, number, "", remove_secrets(texts.line(file, number, run_end)).text});
            }
        }
    }
    return found;
}

std::optional<GzipFile> examine_gzip(const std::string& path) {
    constexpr std::size_t extra_flags = 8;
    constexpr std::size_t least_bytes = 18;
    std::error_code failure;
    if (!std::filesystem::is_regular_file(path, failure) || ::access(path.c_str(), R_OK) != 0) {
        return std::nullopt;
    }
    const InputFile file = InputFile::open(path);
    if (file.size() < least_bytes || !file.head().starts_with("\x1F\x8B")) {
        return std::nullopt;
    }
    // That of the last member alone, and modulo 4 GiB.
    std::uint32_t content = 0;
    file.read_at(file.size() - sizeof content, {reinterpret_cast<char*>(&content), sizeof content});
    const double ratio = static_cast<double>(file.size()) / std::max(1U, content);
    return GzipFile{file.head()[extra_flags] == 2, ratio > 0.9 && ratio < 1.01};
}

} // namespace

const SourcePlace& PlaceFinder::at(const CodeAddress& address) {
    if (const auto known = places_.find(address); known != places_.end()) {
        return known->second;
    }
    const std::vector<SourcePlace> inlined = (lines_ ? *lines_ : lines_.emplace(run_end_)).at(address);
    const auto own = std::ranges::find_if(inlined, [](const SourcePlace& place) {
        return !is_system_header(place.file) && !place.function.starts_with("std::");
    });
    // A program that is gone is still the user's, and no frame further out is the caller.
    SourcePlace place = own != inlined.end() ? *own : SourcePlace{inlined.empty() ? address.module : ""};
    place.text = is_source_code(place.file) ? remove_secrets(texts_.line(place.file, place.line, run_end_)).text : "";
    return places_[address] = std::move(place);
}

std::optional<SourcePlace> PlaceFinder::in(const CallStack& stack) {
    for (const CodeAddress& frame : stack) {
        if (libraries_.is_interpreter(frame.module) || contains(frame.module, "-packages/")) {
            break;
        }
        if (libraries_.is_middleware(frame.module)) {
            continue;
        }
        const SourcePlace& place = at(frame);
        // A library may be linked into the program.
        if (!place.file.empty() && libraries_.of_frame({0, frame, place.function}) == nullptr) {
            const bool tells = place.line > 0 || (!place.function.empty() && !is_installed_code(frame.module));
            return tells ? std::optional(place) : std::nullopt;
        }
    }
    return std::nullopt;
}

std::optional<SourcePlace> PlaceFinder::of(const RunSample& sample) {
    for (std::uint32_t index = sample.state.script_stack; index != 0; index = run_.steps[index].caller) {
        if (const StackStep& step = run_.steps[index]; !is_installed_script(step.place.module)) {
            const bool is_function = !step.function.starts_with('<');
            return SourcePlace{step.place.module, static_cast<int>(step.place.address & INT32_MAX),
                               is_function ? step.function : "", step.text};
        }
    }
    CallStack stack;
    for (std::uint32_t index = sample.state.machine_stack; index != 0; index = run_.steps[index].caller) {
        stack.push_back(run_.steps[index].place);
    }
    return sample.state.script_stack == 0 ? in(stack) : std::nullopt;
}

void keep_places(const std::vector<std::string>& trace_files, const KnowledgeFiles& knowledge) {
    try {
        const formats::Source source = formats::Source::open_parts(trace_files, "the trace");
        const Trace& trace = *source.trace();
        const Job& job = trace.info().job;
        const detect::Libraries libraries(knowledge);
        const SampledRun& run = *trace.info().sampled_run;
        const double start = job.start_time.value_or(0);
        const double end = start + job.runtime_seconds.value_or(0);
        PlaceFinder finder(run, libraries, end);
        detect::StackInterpreter stacks(libraries, run);
        Catalogue catalogue;
        std::set<RecordId> compressed;
        std::set<std::string> sources;
        SampledRun kept{.commands = run.commands};
        for (std::size_t part = 0; part < trace.part_count(); ++part) {
            const PartReport report = trace.read_part(part, catalogue, [](std::span<const Event> /*unused*/) {});
            for (const auto& [stack, files] : report.stacks) {
                finder.in(stack);
            }
            for (const RunSample& sample : report.samples) {
                const detect::Work work = stacks.read(sample.state).work;
                const bool is_io = work != detect::Work::none || sample.state.mapped_file != 0;
                if (const auto place = is_io ? finder.of(sample) : std::nullopt;
                    place && work != detect::Work::imports) {
                    sources.insert(place->file);
                }
                if (work == detect::Work::compression) {
                    compressed.insert({sample.state.data_file, sample.state.smaller_file});
                }
            }
        }
        for (const std::string& file : compressed.empty() ? std::vector<std::string>() : catalogue.entries().files) {
            if (const auto gzip = compressed.contains(hash_text(file)) && kept.gzip_files.size() < most_gzip_files
                                      ? examine_gzip(file)
                                      : std::nullopt) {
                kept.gzip_files[hash_text(file)] = *gzip;
            }
        }
        kept.places = finder.places();
        kept.layout_lines = find_layout_lines(sources, libraries, end);
        place_commands(kept.commands, end);
        iotrace::record_places(trace_files.at(0), kept);
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // The diagnosis reads the same trace next, and reports what is wrong with it.
    }
}

} // namespace iosage::diagnose
