#pragma once

#include "base/source_text.h"
#include "trace/sampler/python_stacks.h"
#include "trace/sampler/sample_writer.h"
#include "trace/sampler/unwinder.h"

namespace iosage::sampler {

/// What the samples of all processes share.
struct SamplerParts {
    SampleWriter writer;
    Modules modules{};
    Unwinder unwinder{};
    SourceTexts sources{};
};

/// For each thread that is in a traced call, its kind.
using OpenCalls = std::map<int, iotrace::OpenCall>;

/// Samples one process: its first thread, or while that waits, another that works.
class SampledProcess {
public:
    SampledProcess(int process, SamplerParts& parts) : process_(process), parts_(parts) {}

    /// Finishes the last sample and begins the next, for which the kernel needs a moment.
    void sample(std::int64_t weight, const OpenCalls& calls);
    /// Writes the sample that was begun, if any.
    void finish();

private:
    struct Status {
        /// As ps shows it; 0 if the thread is gone.
        char state = 0;
        std::uint64_t threads = 0;
        /// Changes when the process runs another program.
        std::uint64_t image = 0;
    };
    struct Thread {
        Descriptor status;
        std::optional<SnapshotEvent> now{};
        std::optional<SnapshotEvent> fault{};
    };

    Status status_of(int thread);
    void meet_program(std::uint64_t image);
    int working_thread(const Status& first, const OpenCalls& calls, char& state, bool may_look_again = true);
    void request_snapshots(int number, bool may_fault);
    std::uint32_t python_stack(std::uint32_t caller, int thread);
    std::uint32_t machine_stack(const Snapshot& snapshot, AddressSpace& space);
    std::string mapped_file_at(std::uint64_t address);

    int process_;
    SamplerParts& parts_;
    std::optional<std::uint64_t> image_;
    /// In Unix time, when we first saw the program.
    double began_ = 0;
    std::optional<AddressSpace> space_;
    std::optional<PythonStacks> python_;
    bool is_interpreter_ = false;
    /// Samples until the next look for an interpreter, and samples so far.
    std::uint64_t next_search_ = 0;
    std::uint64_t samples_ = 0;
    std::map<int, Thread> threads_;
    int last_worker_ = 0;

    std::optional<Sample> begun_;
    /// The thread whose snapshot that one awaits, or 0.
    int asked_ = 0;
    bool asked_for_fault_ = false;
    /// The last sample that was in the kernel outside any call, as in a page fault.
    std::optional<std::uint64_t> last_in_kernel_;
    std::string last_mapped_file_;
};

} // namespace iosage::sampler
