#include "formats/iotrace/run_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"
#include "formats/iotrace/process_numbers.h"
#include "trace/preload/trace_file.h"

namespace iosage::iotrace {
namespace {

bool is_shell(std::string_view program) {
    return is_among(base_name(program), "sh bash dash zsh ksh csh tcsh busybox");
}

/// The shell that has started a process, or that it was before its exec, as it was called; empty if there is none.
std::string_view shell_of(const ProcessIndex& process, const ProcessIndex* parent) {
    if (process.programs.size() > 1 && is_shell(process.programs[0])) {
        return process.earlier_command;
    }
    if (parent == nullptr || parent->programs.empty()) {
        return "";
    }
    if (parent->programs.size() > 1 && process.start < parent->last_exec && is_shell(parent->programs[0])) {
        return parent->earlier_command;
    }
    return is_shell(parent->programs.back()) ? std::string_view(parent->command) : "";
}

std::string_view program_in(std::string_view command) {
    return command.substr(0, command.find(' '));
}

std::string script_of(std::string_view shell, const std::string& folder) {
    const std::vector<std::string_view> words = split_words(shell);
    for (std::size_t at = 1; at < words.size(); ++at) {
        if (!words[at].starts_with('-')) {
            return (std::filesystem::path(folder) / words[at]).lexically_normal();
        }
        if (!words[at].starts_with("--") && contains(words[at], "c")) {
            break;
        }
        at += words[at].ends_with('o') ? 1U : 0U;
    }
    return "";
}

std::vector<std::int64_t> lengths_in(const Fields& note, std::string_view key) {
    std::vector<std::int64_t> lengths;
    const std::string text = text_in(note, key);
    for (const std::string_view part : split(text, ',')) {
        if (const auto length = parse_integer(part); length >= 0) {
            lengths.push_back(length.value_or(0));
        }
    }
    return lengths;
}

std::optional<NotedDataSet> data_set_in(const Fields& note) {
    const auto amount = [&](std::string_view key) {
        return static_cast<double>(std::max<std::int64_t>(0, number_in(note, key).value_or(0)));
    };
    NotedDataSet set{.file = hash_text(text_in(note, "subject")),
                     .name = text_in(note, "name"),
                     .shape = lengths_in(note, "shape"),
                     .chunk = lengths_in(note, "chunk"),
                     .element_bytes = amount("element_bytes"),
                     .cache_bytes = note.contains("cache") ? std::optional(amount("cache")) : std::nullopt,
                     .first = lengths_in(note, "first"),
                     .last = lengths_in(note, "last"),
                     .elements = amount("elements"),
                     .is_written = amount("writes") > 0,
                     .seconds = amount("spent") / nanoseconds_per_second};
    const std::string filters = text_in(note, "filters");
    for (const std::string_view filter : split(filters, ',')) {
        if (const std::size_t colon = filter.find(':'); colon != std::string_view::npos) {
            set.filters.emplace_back(parse_integer(filter.substr(0, colon)).value_or(0),
                                     parse_integer(filter.substr(colon + 1)).value_or(0));
        }
    }
    constexpr std::size_t most_dimensions = 32;
    const std::size_t dimensions = set.shape.size();
    const bool is_sound = dimensions > 0 && dimensions <= most_dimensions && set.first.size() == dimensions &&
                          set.last.size() == dimensions && (set.chunk.empty() || set.chunk.size() == dimensions) &&
                          std::ranges::count(set.chunk, 0) == 0 && set.elements > 0 && set.element_bytes > 0 &&
                          std::ranges::equal(set.first, set.last, std::less_equal()) &&
                          std::ranges::equal(set.last, set.shape, std::less());
    return is_sound ? std::optional(std::move(set)) : std::nullopt;
}

SourcePlace place_in(const Fields& note) {
    return {text_in(note, "file"),
            static_cast<int>(std::clamp<std::int64_t>(number_in(note, "line").value_or(0), 0, INT32_MAX)),
            text_in(note, "function"), text_in(note, "text")};
}

std::string place_note(std::string_view kind, std::string_view subject, const SourcePlace& place) {
    return fmt::format("kind={1}{0}subject={2}{0}file={3}{0}line={4}{0}function={5}{0}text={6}{0}", '\0', kind, subject,
                       place.file, place.line, place.function, place.text.c_str());
}

} // namespace

void add_commands(std::vector<NodeIndex>& nodes, SampledRun& run) {
    std::map<std::pair<std::string, std::string_view>, std::uint32_t> numbers;
    for (NodeIndex& node : nodes) {
        std::map<std::int64_t, const ProcessIndex*> earlier;
        for (ProcessIndex& process : node.processes) {
            const auto found = earlier.find(process.parent);
            const ProcessIndex* parent = found == earlier.end() ? nullptr : found->second;
            earlier[process.id] = &process;
            const std::string_view shell = shell_of(process, parent);
            if (shell.empty() || process.programs.empty() || is_shell(process.programs.back())) {
                process.script_command = parent == nullptr ? RunSample::no_command : parent->script_command;
                continue;
            }
            const std::string script =
                script_of(shell, is_shell(process.programs[0]) ? process.folder : parent->folder);
            const auto [entry, is_new] =
                numbers.try_emplace({script, process.command}, static_cast<std::uint32_t>(run.commands.size()));
            if (is_new) {
                run.commands.push_back({process.command, {script}});
            }
            process.script_command = entry->second;
            StartedCommand& command = run.commands[entry->second];
            const Nanoseconds end = process.has_ended ? process.end : node.last_time;
            command.seconds += to_seconds(std::clamp<Nanoseconds>(end - process.last_exec, 0, limits::longest_time));
            ++command.runs;
        }
    }
}

void add_notes(const std::vector<NodeIndex>& nodes, SampledRun& run) {
    std::map<std::pair<std::string, std::string>, SourcePlace> lines;
    for (const NodeIndex& node : nodes) {
        for (const Fields& note : node.details) {
            const std::string kind = text_in(note, "kind");
            if (auto set = kind == "data_set" ? data_set_in(note) : std::nullopt) {
                run.data_sets.push_back(std::move(*set));
            } else if (kind == "place") {
                run.places[{text_in(note, "subject"), parse_unsigned(text_in(note, "address")).value_or(0)}] =
                    place_in(note);
            } else if (kind == "command") {
                lines[{text_in(note, "file"), text_in(note, "subject")}] = place_in(note);
            } else if (kind == "layout_line") {
                run.layout_lines.push_back(place_in(note));
            } else if (kind == "gzip") {
                run.gzip_files[parse_unsigned(text_in(note, "subject")).value_or(0)] = {number_in(note, "slowest") > 0,
                                                                                        number_in(note, "dense") > 0};
            }
        }
    }
    for (StartedCommand& command : run.commands) {
        // Of a loop's many commands only some have a note, and the next one of the same program stands for the others.
        const auto line = lines.lower_bound({command.place.file, command.command});
        const auto is_alike = [&](auto other) {
            return other != lines.end() && other->first.first == command.place.file &&
                   program_in(other->first.second) == program_in(command.command);
        };
        if (is_alike(line) || (line != lines.begin() && is_alike(std::prev(line)))) {
            command.place = (is_alike(line) ? line : std::prev(line))->second;
        }
    }
}

void record_places(const std::string& trace_file, const SampledRun& run) {
    std::vector<std::string> notes;
    notes.reserve(run.places.size());
    for (const auto& [address, place] : run.places) {
        notes.push_back(place_note("place", address.module, place) +
                        fmt::format("address={}{}", address.address, '\0'));
    }
    for (const StartedCommand& command : run.commands) {
        notes.push_back(place_note("command", command.command, command.place));
    }
    for (const SourcePlace& place : run.layout_lines) {
        notes.push_back(place_note("layout_line", "", place));
    }
    for (const auto& [id, file] : run.gzip_files) {
        notes.push_back(fmt::format("kind=gzip{0}subject={1}{0}slowest={2:d}{0}dense={3:d}{0}", '\0', id,
                                    file.has_slowest_level, file.hardly_shrinks));
    }
    append_notes(trace_file, notes);
}

void append_notes(const std::string& trace_file, const std::vector<std::string>& notes) {
    if (notes.empty()) {
        return;
    }
    const auto trace = std::make_unique<trace::TraceFile>();
    trace->path << trace_file;
    // These few bytes are outside the budget, which has no further step to take.
    trace->detail = trace::Detail::none;
    trace->spool.state = trace::Spool::State::on;
    trace->free = INT32_MAX;
    for (const std::string& note : notes) {
        trace->append_fields(FrameKind::note, 0, note);
    }
    trace->flush();
}

} // namespace iosage::iotrace
