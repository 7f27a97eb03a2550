// Writes the gzipped DFTracer trace of a made-up training job, one file per rank: each step reads a sample file and
// computes, and every hundredth writes a checkpoint. The same arguments give the same trace.
// Usage: make_trace FOLDER EVENTS FILES

#include <fmt/compile.h>
#include <fmt/format.h>
#include <libdeflate.h>

#include <filesystem>
#include <memory>
#include <random>
#include <unordered_set>

#include "base/buffer.h"
#include "base/output_file.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"

namespace {

using namespace iosage;

constexpr std::uint64_t sample_files = 20'000;
constexpr std::uint64_t ranks_per_node = 8;
constexpr std::uint64_t steps_per_checkpoint = 100;
/// Times are in microseconds.
constexpr std::uint64_t job_start = 1'750'000'000'000'000;
constexpr std::uint64_t step_time = 100'000;
constexpr std::uint64_t checkpoint_time = 2'000'000;

/// Compresses as it goes, a member at a time, as newer DFTracers do.
class GzipWriter {
public:
    explicit GzipWriter(const std::string& path) : file_(path) {}

    template <class Format, class... Values> void print(const Format& format, const Values&... values) {
        fmt::format_to(fmt::appender(text_), format, values...);
        if (text_.size() >= 4 * MiB) {
            write_member();
        }
    }

    void close() {
        write_member();
        file_.commit();
    }

private:
    void write_member() {
        const std::span<char> room = member_.spare(libdeflate_gzip_compress_bound(encoder_.get(), text_.size()));
        file_.write({room.data(),
                     libdeflate_gzip_compress(encoder_.get(), text_.data(), text_.size(), room.data(), room.size())});
        text_.clear();
    }

    std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> encoder_{libdeflate_alloc_compressor(4),
                                                                                      libdeflate_free_compressor};
    OutputFile file_;
    fmt::memory_buffer text_;
    Buffer member_;
};

class Rank {
public:
    Rank(const std::string& folder, std::uint64_t rank, std::uint64_t events)
        : out_(fmt::format("{}/train-{:05}.pfw.gz", folder, rank)), rank_(rank), pid_(410'000 + rank),
          events_left_(events), random_(rank) {}

    void write() {
        out_.print(FMT_COMPILE("[\n"));
        host_ = define("HH", fmt::format("node{:04}", rank_ / ranks_per_node));
        const std::uint64_t command = define("SH", "python;train.py;--epochs;10");
        const std::uint64_t program = define("SH", "train.py");
        metadata("PR", "rank", fmt::format("\"{}\"", rank_));
        event("start", "dftracer", 0, fmt::format(R"(,"cmd_hash":{},"exec_hash":{})", command, program));
        for (std::uint64_t step = 1; events_left_ > 1; ++step) {
            read_sample();
            event("Model.compute", "ai_framework", about(50'000), fmt::format(R"(,"step":"{}")", step));
            wait_for_others(step_time);
            if (step % steps_per_checkpoint == 0) {
                write_checkpoint(step);
                wait_for_others(checkpoint_time);
            }
        }
        write_event("end", "dftracer", 0, fmt::format(R"(,"num_events":{})", id_));
        out_.print(FMT_COMPILE("]"));
        out_.close();
    }

private:
    void read_sample() {
        const std::uint64_t sample = random_() % sample_files;
        file_ = define("FH", fmt::format("/scratch/train/data/shard{:02}/sample_{:06}.npz", sample % 64, sample));
        call("__xstat64", 300, "");
        call("open", 900, R"(,"ret":17,"flags":0)");
        call("__fxstat", 20, R"(,"fd":17)");
        call("read", 60, R"(,"ret":512,"count":512,"fd":17)");
        for (std::uint64_t block = 0; block < 4 + sample % 12; ++block) {
            call("pread", 700,
                 fmt::format(FMT_COMPILE(R"(,"ret":{0},"count":{0},"offset":{1},"fd":17)"), 256 * KiB,
                             512 + block * 256 * KiB));
        }
        call("close", 100, R"(,"ret":0,"fd":17)");
    }

    void write_checkpoint(std::uint64_t step) {
        file_ = define("FH", fmt::format("/scratch/train/checkpoints/step{:07}/rank{:05}.pt", step, rank_));
        call("open", 8000, R"(,"ret":18,"flags":577,"mode":420)");
        for (int tensor = 0; tensor < 128; ++tensor) {
            call("write", 15, R"(,"ret":96,"count":96,"fd":18)");
            call("write", 5000, R"(,"ret":4194304,"count":4194304,"fd":18)");
        }
        call("lseek", 2, R"(,"ret":0,"offset":0,"whence":0,"fd":18)");
        call("write", 15, R"(,"ret":96,"count":96,"fd":18)");
        call("fsync", 200'000, R"(,"ret":0,"fd":18)");
        call("close", 400, R"(,"ret":0,"fd":18)");
    }

    void wait_for_others(std::uint64_t phase_time) {
        phase_end_ += phase_time;
        now_ = std::max(now_, phase_end_);
    }

    std::uint64_t about(std::uint64_t time) { return time / 2 + random_() % time; }

    std::uint64_t define(std::string_view kind, const std::string& text) {
        const std::uint64_t hash = std::hash<std::string>()(text);
        if (defined_.insert(hash).second) {
            metadata(kind, text, std::to_string(hash));
        }
        return hash;
    }

    void metadata(std::string_view kind, std::string_view name, std::string_view value) {
        out_.print(FMT_COMPILE(R"({{"id":{0},"name":"{1}","cat":"dftracer","pid":{2},"tid":{2},"ph":"M",)"
                               R"("args":{{"name":"{3}","value":{4}}}}})"
                               "\n"),
                   ++id_, kind, pid_, name, value);
    }

    void call(std::string_view name, std::uint64_t usual_time, std::string_view arguments) {
        event(name, "POSIX", about(usual_time), fmt::format(FMT_COMPILE(R"(,"fhash":{}{})"), file_, arguments));
    }

    /// The last event is kept for `end`.
    void event(std::string_view name, std::string_view category, std::uint64_t time, std::string_view arguments) {
        if (events_left_ > 1) {
            --events_left_;
            write_event(name, category, time, arguments);
        }
    }

    void write_event(std::string_view name, std::string_view category, std::uint64_t time, std::string_view arguments) {
        out_.print(FMT_COMPILE(R"({{"id":{0},"name":"{1}","cat":"{2}","pid":{3},"tid":{3},"ts":{4},"dur":{5},"ph":"X",)"
                               R"("args":{{"hhash":{6},"p_idx":-1,"level":1{7}}}}})"
                               "\n"),
                   ++id_, name, category, pid_, now_, time, host_, arguments);
        now_ += time + about(20);
    }

    GzipWriter out_;
    std::uint64_t rank_;
    std::uint64_t pid_;
    std::uint64_t events_left_;
    std::mt19937_64 random_;
    std::unordered_set<std::uint64_t> defined_;
    std::uint64_t id_ = 0;
    std::uint64_t host_ = 0;
    std::uint64_t file_ = 0;
    std::uint64_t now_ = job_start;
    std::uint64_t phase_end_ = job_start;
};

} // namespace

int main(int argc, char** argv) try {
    const std::uint64_t events = argc == 4 ? parse_unsigned(argv[2]).value_or(0) : 0;
    const std::uint64_t files = argc == 4 ? parse_unsigned(argv[3]).value_or(0) : 0;
    if (files == 0 || events / files < 2) {
        throw std::invalid_argument("usage: make_trace FOLDER EVENTS FILES, with at least two events for each file");
    }
    std::filesystem::create_directories(argv[1]);
    run_in_order(files, 0, [&](std::size_t rank) -> Completion {
        Rank(argv[1], rank, events / files + (rank < events % files ? 1 : 0)).write();
        return [] {};
    });
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
}
