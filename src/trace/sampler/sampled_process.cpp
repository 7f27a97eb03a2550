#include "trace/sampler/sampled_process.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "base/folders.h"
#include "base/text.h"
#include "trace/preload/kernel.h"

namespace iosage::sampler {
namespace {

using iotrace::OpenCall;

/// Each takes a descriptor, and those that work take locked memory too.
constexpr std::size_t most_watched_threads = 256;

OpenCall call_of(const OpenCalls& calls, int thread) {
    const auto found = calls.find(thread);
    return found == calls.end() ? OpenCall::none : found->second;
}

bool is_working(char state, OpenCall call) {
    return state == 'R' || state == 'D' || (state == 'S' && call != OpenCall::none);
}

} // namespace

SampledProcess::Status SampledProcess::status_of(int thread) {
    Descriptor& file = threads_[thread].status;
    if (!file.is_open()) {
        file = Descriptor(::open(fmt::format("/proc/{}/task/{}/stat", process_, thread).c_str(), O_RDONLY | O_CLOEXEC));
    }
    std::array<char, 512> bytes{};
    const std::string_view text(bytes.data(), static_cast<std::size_t>(std::max<ssize_t>(
                                                  0, ::pread(file.get(), bytes.data(), bytes.size(), 0))));
    // The fields after the name, which may hold blanks and brackets.
    const std::vector<std::string_view> fields = split_words(text.substr(text.rfind(')') + 1));
    constexpr std::size_t thread_count = 17;
    constexpr std::size_t code_start = 23;
    constexpr std::size_t stack_start = 25;
    if (fields.size() <= stack_start) {
        return {};
    }
    const auto number = [&](std::size_t at) {
        return static_cast<std::uint64_t>(parse_integer(fields[at]).value_or(0));
    };
    return {fields[0][0], number(thread_count),
            number(stack_start) == 0 ? 0 : number(code_start) + number(stack_start)};
}

void SampledProcess::meet_program(std::uint64_t image) {
    if (image_ != image) {
        image_ = image;
        began_ = static_cast<double>(trace::now(CLOCK_REALTIME)) / 1e9;
        python_.reset();
        space_.emplace(process_, parts_.modules);
        samples_ = next_search_ = 0;
    }
    // A program may load the interpreter at any time.
    if (samples_++ < next_search_ || python_ || !space_) {
        return;
    }
    next_search_ = 2 * samples_;
    space_->refresh(0);
    const auto runtime = find_python(*space_);
    if (runtime) {
        // Only a read shows whether the system allows any.
        space_->word(runtime->address);
    }
    if (runtime && space_->is_forbidden()) {
        parts_.writer.note("no_memory", "");
    } else if (runtime && !runtime->layout) {
        parts_.writer.note("python", runtime->version);
    } else if (runtime) {
        python_.emplace(*space_, runtime->address, *runtime->layout);
        is_interpreter_ = runtime->is_program;
    }
}

int SampledProcess::working_thread(const Status& first, const OpenCalls& calls, char& state, bool may_look_again) {
    state = first.state;
    if (is_working(state, call_of(calls, process_)) || first.threads < 2) {
        return process_;
    }
    if (threads_.size() != std::min<std::size_t>(first.threads, most_watched_threads)) {
        for (const FolderEntry& entry : list_folder(fmt::format("/proc/{}/task", process_))) {
            if (threads_.size() < most_watched_threads) {
                threads_[static_cast<int>(parse_integer(entry.name()).value_or(process_))];
            }
        }
    }
    bool has_lost_any = false;
    // They take turns, so that each of several that work gets its share.
    for (std::size_t left = threads_.size(); left > 0; --left) {
        const auto next = threads_.upper_bound(last_worker_);
        last_worker_ = (next == threads_.end() ? threads_.begin() : next)->first;
        const char other = last_worker_ == process_ ? 'S' : status_of(last_worker_).state;
        if (other == 0) {
            threads_.erase(last_worker_);
            has_lost_any = true;
        } else if (is_working(other, call_of(calls, last_worker_))) {
            state = other;
            return last_worker_;
        }
    }
    // A pool may have started as many new ones.
    return has_lost_any && may_look_again ? working_thread(first, calls, state, false) : process_;
}

void SampledProcess::request_snapshots(int number, bool may_fault) {
    // A process that maps files is soon in the kernel again.
    constexpr std::uint64_t samples_of_interest = 16;
    Thread& thread = threads_[number];
    SnapshotEvent& now = thread.now ? *thread.now : thread.now.emplace(number, SnapshotEvent::Moment::at_once);
    if (now.failure() != 0) {
        if (now.failure() != ESRCH) {
            parts_.writer.note("no_stacks", std::generic_category().message(now.failure()));
        }
        return;
    }
    asked_ = number;
    now.request();
    asked_for_fault_ = may_fault && last_in_kernel_ && samples_ - *last_in_kernel_ <= samples_of_interest;
    if (asked_for_fault_) {
        (thread.fault ? *thread.fault : thread.fault.emplace(number, SnapshotEvent::Moment::next_page_fault)).request();
    }
}

std::uint32_t SampledProcess::python_stack(std::uint32_t caller, int thread) {
    if (!python_) {
        return caller;
    }
    const auto frames = python_->of(thread);
    if (frames && frames->empty() && thread == process_ && is_interpreter_) {
        return parts_.writer.step(0, {"<interpreter>", "", 0});
    }
    for (const PythonFrame& frame : frames.value_or(std::vector<PythonFrame>()) | std::views::reverse) {
        const std::string& file = frame.code->file;
        // Lines of installed packages are never shown, and differ too much to be worth their room.
        const bool is_own = !is_installed_script(file);
        caller =
            parts_.writer.step(caller, {file, frame.code->name, is_own ? static_cast<std::uint64_t>(frame.line) : 0,
                                        is_own ? parts_.sources.line(file, frame.line, began_) : ""});
    }
    return caller;
}

void SampledProcess::sample(std::int64_t weight, const OpenCalls& calls) {
    // On a crowded node the thread may still be where it was, waiting for a core.
    if (const auto& event = threads_[asked_ == 0 ? process_ : asked_].now;
        begun_ && asked_ != 0 && event && !event->is_ready() && !event->has_run() && status_of(asked_).state == 'R') {
        begun_->weight += weight; // NOLINT(bugprone-unchecked-optional-access)
        return;
    }
    finish();
    const Status first = status_of(process_);
    if (first.state == 0 || (first.state == 'Z' && first.threads < 2)) {
        return;
    }
    // A first thread that has ended shows no image.
    meet_program(first.image == 0 ? image_.value_or(0) : first.image);
    char state = 0;
    const int thread = working_thread(first, calls, state);
    const OpenCall call = call_of(calls, thread);
    Sample& sample = begun_.emplace(Sample{process_, trace::now(), weight});
    if (!is_working(state, call)) {
        sample.bits = iotrace::is_waiting;
    } else {
        sample.bits = (call != OpenCall::none ? iotrace::is_in_call : 0) | (state != 'R' ? iotrace::is_in_kernel : 0);
        // The tracer times such a call itself, and a snapshot would only slow it.
        if (call == OpenCall::none || (call == OpenCall::formatted && state == 'R')) {
            request_snapshots(thread, call == OpenCall::none);
        }
    }
    // A thread in a pool has no frame of the user's, and works for the line at which the first one waits.
    sample.script_stack = python_stack(thread == process_ ? 0 : python_stack(0, process_), thread);
}

std::uint32_t SampledProcess::machine_stack(const Snapshot& snapshot, AddressSpace& space) {
    const std::vector<MachineFrame> frames = parts_.unwinder.unwind(snapshot, space);
    std::uint32_t caller = 0;
    for (const auto& [module, address] : frames | std::views::reverse) {
        const std::string_view function =
            module->file == nullptr ? "" : std::string_view(module->file->function_at(address));
        caller = parts_.writer.step(caller, {module->path, function, address});
    }
    return caller;
}

std::string SampledProcess::mapped_file_at(std::uint64_t address) {
    constexpr std::int64_t when_missing = 20'000'000;
    constexpr std::int64_t when_found = 250'000'000;
    if (!space_) {
        return "";
    }
    space_->refresh(space_->find(address) == nullptr ? when_missing : when_found);
    const Mapping* mapping = space_->find(address);
    return mapping == nullptr || mapping->is_code ? "" : mapping->path;
}

void SampledProcess::finish() {
    Thread* const thread = asked_ == 0 ? nullptr : &threads_[std::exchange(asked_, 0)];
    if (!begun_) {
        return;
    }
    Sample sample = std::move(*begun_);
    begun_.reset();
    if (thread != nullptr && thread->now && space_) {
        const auto snapshot = thread->now->collect();
        if (snapshot ? snapshot->was_in_kernel : thread->now->has_run()) {
            sample.bits |= iotrace::is_in_kernel;
        }
        sample.machine_stack = snapshot ? machine_stack(*snapshot, *space_) : 0;
        const auto fault = asked_for_fault_ && thread->fault ? thread->fault->collect() : std::nullopt;
        if (sample.bits == iotrace::is_in_kernel) {
            // The next fault is most likely in the same mapping as the present one. A slow disk may not let it come.
            last_mapped_file_ = fault ? mapped_file_at(fault->address) : (snapshot ? "" : last_mapped_file_);
            sample.mapped_file = last_mapped_file_;
            last_in_kernel_ = samples_;
        }
    }
    parts_.writer.add(sample);
}

} // namespace iosage::sampler
