#include "formats/recorder/rank_events.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "formats/recorder/bounds.h"

namespace iosage::recorder {
namespace {

/// Bounds the search at each close, when a trace never shows its files being closed.
constexpr std::size_t most_open_hdf5_files = 1024;

bool is_library(EventLayer layer) {
    return layer == EventLayer::hdf5 || layer == EventLayer::pnetcdf || layer == EventLayer::netcdf;
}

bool is_absolute_form(std::string_view path, std::string_view relative) {
    while (relative.starts_with("./") || relative.starts_with("../")) {
        relative.remove_prefix(relative.find('/') + 1);
    }
    return path.starts_with('/') && path.ends_with(relative) && base_name(path) == base_name(relative);
}

} // namespace

std::vector<PerPatternFunction> pattern_ranks(std::span<const std::optional<PerPatternFunction>> signature_counts) {
    std::vector<PerPatternFunction> ranks(signature_counts.size());
    for (std::size_t function = 0; function < pattern_function_count; ++function) {
        std::map<std::uint32_t, std::uint32_t> ranks_by_count;
        std::uint32_t lost = 0;
        for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
            if (const auto& counts = signature_counts[rank]) {
                ranks[rank][function] = lost + ranks_by_count[(*counts)[function]]++;
            } else {
                ++lost;
            }
        }
    }
    return ranks;
}

std::int64_t OffsetPatterns::restore(const Function& function, const StoredOffset& stored) {
    const std::int64_t rank = function.pattern ? ranks_[*function.pattern] : 0;
    const std::int64_t offset = bounded_offset(stored.base, rank, stored.per_rank);
    // Recorder leaves pread's offsets out of the second pattern.
    if (!counts_from_first_ || !function.pattern || function.call.name.starts_with("pread")) {
        return offset;
    }
    std::optional<std::int64_t>& first = firsts_[*function.pattern];
    if (!first) {
        first = offset;
        return offset;
    }
    return bounded_offset(*first, offset, 1);
}

RankEvents::RankEvents(std::int64_t rank, const OffsetPatterns& patterns, Catalogue& catalogue, const EventSink& sink)
    : catalogue_(catalogue), batcher_(sink), patterns_(patterns), process_(catalogue.add_process("", rank)) {
    catalogue.set_rank(process_, rank);
}

RankEvents::Step RankEvents::prepare(const Signature& signature) {
    Step step{signature, {}, stack_number(signature.thread)};
    step.event.file = files_.entry({signature.path}, [&] { return catalogue_.add_file(signature.path); });
    step.signature.path = files_.last_key()[0];
    step.signature.handle = {};
    step.event.size = signature.size;
    step.event.thread = stacks_[step.stack].thread;
    step.event.call = call_number(*signature.function);
    step.event.descriptor = handle_number(signature);
    step.event.whence = signature.whence;
    step.event.appends = signature.appends;
    return step;
}

void RankEvents::add(const Step& step, Nanoseconds start, Nanoseconds duration) {
    const Signature& signature = step.signature;
    const Function& function = *signature.function;
    Stack& stack = stacks_[step.stack];
    end_calls(stack, signature.depth);

    Event event = step.event;
    event.start = start;
    event.duration = duration;
    if (function.places.offset != Places::none) {
        event.offset = patterns_.restore(function, signature.offset);
    }
    if (function.places.handle != Places::none) {
        apply_handle(signature, event);
    }
    for (OuterCall& outer : stack.calls) {
        inform(outer, signature, event);
    }

    const Call& call = function.call;
    const bool opens_library = is_library(call.layer) && call.operation == Operation::open;
    const bool needs_size = is_transfer(call.operation) && !is_storage(call.layer) && signature.type_bytes == 0;
    if (needs_size || opens_library || function.has_opaque_handle) {
        const bool needs_file = function.has_opaque_handle || (opens_library && !signature.path.starts_with('/'));
        stack.calls.push_back({{signature, event}, needs_size, needs_file});
    } else {
        batcher_.add(event);
    }
}

void RankEvents::finish() {
    for (Stack& stack : stacks_) {
        end_calls(stack, 0);
    }
    batcher_.flush();
}

std::uint32_t RankEvents::call_number(const Function& function) {
    calls_.resize(std::max(calls_.size(), function.number + 1));
    std::optional<std::uint32_t>& number = calls_[function.number];
    if (!number) {
        number = catalogue_.add_call(function.call.name, function.call.layer);
    }
    return *number;
}

std::int32_t RankEvents::handle_number(const Signature& signature) {
    const auto new_handle = [&] {
        handles_.emplace_back();
        return static_cast<std::int32_t>(handles_.size() - 1);
    };
    if (signature.handle.empty()) {
        return -1;
    }
    const EventLayer layer = signature.function->call.layer;
    if (layer == EventLayer::mpiio) {
        return mpi_handles_.entry({signature.handle}, new_handle);
    }
    const std::int64_t id = parse_integer(signature.handle).value_or(-1);
    if (id < 0) {
        return -1;
    }
    // The low half of a netCDF id names a group within the file.
    const auto [entry, is_new] =
        layer == EventLayer::netcdf ? netcdf_handles_.try_emplace(id >> 16) : pnetcdf_handles_.try_emplace(id);
    if (is_new) {
        entry->second = new_handle();
    }
    return entry->second;
}

std::size_t RankEvents::stack_number(std::int64_t thread) {
    const auto [entry, is_new] = stack_numbers_.try_emplace(thread, stacks_.size());
    if (is_new) {
        stacks_.push_back({catalogue_.add_thread(process_, thread)});
    }
    return entry->second;
}

void RankEvents::apply_handle(const Signature& signature, Event& event) {
    if (event.descriptor < 0) {
        event.offset = unknown_offset;
        return;
    }
    Handle& handle = handles_[static_cast<std::size_t>(event.descriptor)];
    if (signature.function->places.path != Places::none) {
        handle = {event.file};
        return;
    }
    event.file = handle.file;
    if (signature.function->sets_view) {
        handle.displacement = std::exchange(event.offset, unknown_offset);
        handle.unit_bytes = signature.type_bytes > 0 ? signature.type_bytes : unknown_offset;
    } else {
        // MPI-IO counts in the view's units, from its displacement.
        const std::int64_t origin = event.whence == Whence::start ? handle.displacement : 0;
        event.offset = bounded_offset(origin, event.offset, handle.unit_bytes);
    }
}

void RankEvents::inform(OuterCall& outer, const Signature& inner, const Event& event) {
    const Signature& signature = outer.step.signature;
    const Call& call = inner.function->call;
    // The reads within a write are data sieving, not what was asked for.
    if (outer.needs_size && is_storage(call.layer) && call.operation == signature.function->call.operation) {
        outer.step.event.size = bounded_size(outer.step.event.size + event.size);
    }
    if (outer.needs_file && event.file != Catalogue::no_file &&
        (signature.path.empty() || is_absolute_form(inner.path, signature.path))) {
        outer.step.event.file = event.file;
        outer.needs_file = false;
    }
}

void RankEvents::end_calls(Stack& stack, std::uint8_t depth) {
    while (!stack.calls.empty() && stack.calls.back().step.signature.depth >= depth) {
        const Function& function = *stack.calls.back().step.signature.function;
        Event& event = stack.calls.back().step.event;
        if (function.call.layer == EventLayer::hdf5) {
            follow_hdf5_files(function, event);
        } else if (function.call.operation == Operation::open && event.descriptor >= 0) {
            handles_[static_cast<std::size_t>(event.descriptor)].file = event.file;
        }
        batcher_.add(event);
        stack.calls.pop_back();
    }
}

void RankEvents::follow_hdf5_files(const Function& function, Event& event) {
    std::vector<std::uint32_t>& files = open_hdf5_files_;
    if (function.call.operation == Operation::open) {
        if (files.size() < most_open_hdf5_files) {
            files.push_back(event.file);
        }
        return;
    }
    if (event.file == Catalogue::no_file && files.size() == 1) {
        event.file = files.front();
    }
    if (function.call.operation == Operation::close && !files.empty()) {
        const auto closed = std::ranges::find(files, event.file);
        if (closed == files.end()) {
            // Any of them may be the one that is left open.
            files.pop_back();
            std::ranges::fill(files, Catalogue::no_file);
        } else {
            files.erase(closed);
        }
    }
}

} // namespace iosage::recorder
