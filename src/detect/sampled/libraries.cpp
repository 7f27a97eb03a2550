#include "detect/sampled/libraries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/glob.h"
#include "base/node.h"
#include "base/source_text.h"
#include "base/text.h"

namespace iosage::detect {
namespace {

std::vector<FramePattern> frame_patterns(const Node& entry, std::string_view key) {
    std::vector<FramePattern> patterns;
    for (const std::string& text : entry.texts_or_none(key)) {
        const std::size_t colon = text.find(':');
        patterns.push_back({text.substr(0, colon), colon == std::string::npos ? "*" : text.substr(colon + 1)});
    }
    return patterns;
}

Library read_library(const Node& entry) {
    entry.allow_keys({"name", "work", "scripts", "frames", "calls", "from_python", "slow", "file_per_chunk"});
    const Node& work = entry.at("work");
    const auto* const known = std::ranges::find(work_names, work.text());
    if (known == work_names.end()) {
        throw work.error("unknown kind of work", fmt::format("use one of {}", fmt::join(work_names, ", ")));
    }
    return {entry.at("name").text(),          static_cast<Work>(known - work_names.begin()),
            frame_patterns(entry, "scripts"), frame_patterns(entry, "frames"),
            entry.texts_or_none("calls"),     entry.flag_or("from_python", false),
            entry.flag_or("slow", false),     entry.flag_or("file_per_chunk", false)};
}

const Library* first_with(const std::vector<Library>& all, std::vector<FramePattern> Library::* patterns,
                          std::string_view file, std::string_view function) {
    const auto found = std::ranges::find_if(all, [&](const Library& library) {
        return std::ranges::any_of(library.*patterns, [&](const FramePattern& pattern) {
            return matches_glob(pattern.file, file) && matches_glob(pattern.function, function);
        });
    });
    return found == all.end() ? nullptr : &*found;
}

} // namespace

Libraries::Libraries(const KnowledgeFiles& knowledge) {
    const KnowledgeFile file = knowledge.find("libraries.toml").value_or(KnowledgeFile());
    const Node root = parse_toml(file.content, file.source);
    root.allow_keys({"format_version", "runtimes", "interpreters", "layout_calls", "sync_calls", "library"});
    static_cast<void>(root.at("format_version").integer(1, 1));
    runtimes_ = root.texts_or_none("runtimes");
    interpreters_ = root.texts_or_none("interpreters");
    layout_calls_ = root.texts_or_none("layout_calls");
    sync_calls_ = root.texts_or_none("sync_calls");
    std::ranges::transform(root.items_or_none("library"), std::back_inserter(all_), read_library);
    for (const Library& library : all_) {
        for (const FramePattern& pattern : library.frames) {
            if (pattern.file != "*") {
                runtimes_.push_back(pattern.file);
            }
        }
    }
}

const Library* Libraries::of_script(const StackStep& step) const {
    return is_installed_script(step.place.module)
               ? first_with(all_, &Library::scripts, step.place.module, step.function)
               : nullptr;
}

const Library* Libraries::of_line(std::string_view text) const {
    const auto found = std::ranges::find_if(all_, [&](const Library& one) { return matches_any(one.calls, text); });
    return found == all_.end() ? nullptr : &*found;
}

const Library* Libraries::of_frame(const StackStep& step) const {
    return first_with(all_, &Library::frames, base_name(step.place.module), step.function);
}

bool Libraries::is_middleware(std::string_view module) const {
    return matches_any(runtimes_, base_name(module));
}

bool Libraries::is_interpreter(std::string_view module) const {
    return matches_any(interpreters_, base_name(module));
}

bool Libraries::sets_layout(std::string_view line) const {
    return !line.starts_with('#') && !line.starts_with("//") && !line.starts_with('!') &&
           matches_any(layout_calls_, line);
}

bool Libraries::syncs(std::string_view line) const {
    return matches_any(sync_calls_, line);
}

const Library* StackInterpreter::entry_of(std::uint32_t step, bool is_script) {
    std::optional<const Library*>& entry = entries_[step];
    if (!entry) {
        const StackStep& own = run_.steps[step];
        const auto [known, is_new] = by_function_.try_emplace({own.place.module, own.function});
        if (is_new) {
            known->second = is_script ? libraries_.of_script(own) : libraries_.of_frame(own);
        }
        entry = known->second;
    }
    return *entry;
}

/// Only the frames within the user's innermost one count: a loader that calls the user's code does not own its time.
void StackInterpreter::read_script(std::uint32_t stack, StackReading& reading) {
    bool is_within = true;
    for (std::uint32_t step = stack; step != 0; step = run_.steps[step].caller) {
        is_within = is_within && is_installed_script(run_.steps[step].place.module);
        const Library* library = entry_of(step, true);
        reading.is_in_loader_worker =
            reading.is_in_loader_worker || (library != nullptr && library->work == Work::loader_worker);
        if (library == nullptr || !is_within || reading.work == Work::imports) {
            continue;
        }
        // A loader leaves the time to the library that it has called, and to the queue in which it waits.
        const bool is_loader = library->work == Work::loader || library->work == Work::loader_worker;
        if (!is_loader || reading.work == Work::none) {
            const bool inner_says_more = library->work == Work::calls && reading.work != Work::none;
            reading.library = library;
            reading.work = inner_says_more ? reading.work : library->work;
        }
    }
}

/// Otherwise the line is busy with an argument, as in f.write(str(solve(a))).
bool StackInterpreter::stays_in_interpreter(std::uint32_t stack) const {
    for (std::uint32_t step = stack; step != 0; step = run_.steps[step].caller) {
        if (contains(run_.steps[step].place.module, "-packages/")) {
            return false;
        }
    }
    return true;
}

std::pair<const Library*, Work> StackInterpreter::read_frames(const RunSample::State& state, StackReading& reading) {
    // Python's stack is read a moment before the other. Were both to count, a quick loop would be charged twice.
    const Library* outermost = nullptr;
    Work inner = Work::none;
    for (std::uint32_t step = state.machine_stack; step != 0; step = run_.steps[step].caller) {
        if (const Library* library = entry_of(step, false)) {
            outermost = state.script_stack == 0 || library->is_from_python ? library : outermost;
            reading.is_slow_compressor = reading.is_slow_compressor || library->is_slow;
            const bool says_more = library->work == Work::compression || library->work == Work::gather ||
                                   library->work == Work::receive ||
                                   (library->work == Work::text && state.script_stack == 0);
            inner = inner == Work::none && says_more ? library->work : inner;
        }
    }
    return {outermost, inner};
}

StackReading StackInterpreter::read(const RunSample::State& state) {
    StackReading reading;
    read_script(state.script_stack, reading);
    if (reading.work == Work::imports || (reading.library != nullptr && reading.work == Work::none)) {
        return reading;
    }
    const auto [outermost, inner] = read_frames(state, reading);
    const bool has_script =
        reading.library != nullptr && reading.work != Work::loader && reading.work != Work::loader_worker;
    if (!has_script && outermost != nullptr) {
        reading.library = outermost;
        reading.work = outermost->work;
    } else if (reading.library == nullptr && stays_in_interpreter(state.machine_stack)) {
        reading.library = libraries_.of_line(run_.steps[state.script_stack].text);
        reading.work = reading.library == nullptr ? Work::none : reading.library->work;
    }
    if (reading.library != nullptr && inner != Work::none && is_in_mpi(inner) == is_in_mpi(reading.work) &&
        reading.work != Work::compression && (inner != Work::text || reading.work == Work::calls)) {
        reading.work = inner;
    }
    return reading;
}

} // namespace iosage::detect
