// Generated jobs run under the real fio, before and after the patch. The profiles that call for it are constructed.
#include <fmt/format.h>

#include <filesystem>
#include <future>
#include <random>
#include <set>

#include "advise/slow_jobs.h"
#include "base/input_file.h"
#include "common/program.h"

namespace iosage::testing::fio_property_test {
namespace {

using namespace advise;
using namespace slow_jobs;
using Options = std::vector<std::string>;

class Generator {
public:
    explicit Generator(unsigned seed) : random_(seed) {}

    /// Each option lands in a job, in [global], in an included file or on the command line.
    Files job() {
        std::vector<Options> sections(2 + below(2));
        Options global;
        // fio 3.33 crashes on an included file without options.
        Options included{"ioengine=psync"};
        Options command;
        const auto place = [&](const std::string& options, Options& own) {
            const std::size_t where = below(12);
            Options& list = where == 0 ? command : where == 1 ? included : where == 2 ? global : own;
            for (const std::string_view option : split_words(options)) {
                list.emplace_back(option);
            }
        };
        command = {"size=1m"};
        for (Options& own : sections) {
            place(pick({"rw=read", "rw=write", "rw=write", "rw=randread", "rw=randread", "rw=randwrite", "rw=randwrite",
                        "readwrite=randwrite", "readwrite=randread", "", "rw=randrw", "rw=write:4k"}),
                  own);
            place(pick({"", "bs=4k", "bs=8k", "blocksize=16k", "bs=12k", "bs=4k,64k", "bs=1m,8k", "bsrange=4k-32k",
                        "bssplit=4k/50:64k/50"}),
                  own);
            place(pick({"", "size=2m", "size=2m", "size=2000k", "size=768k", "size=1MiB", "size=512k filesize=256k",
                        "size=3m"}),
                  own);
            place(pick({"offset=64k",
                        "offset=6k",
                        "io_size=512k",
                        "io_size=4m",
                        "number_ios=7",
                        "norandommap",
                        "loops=2",
                        "fsync=32",
                        "fdatasync=64",
                        "blockalign=8k",
                        "random_distribution=zipf:1.2",
                        "iodepth=4",
                        "buffer_pattern=0x102030",
                        "nrfiles=2",
                        "filesize=512k",
                        "runtime=600",
                        "",
                        "",
                        "",
                        "",
                        "",
                        "",
                        "",
                        ""}),
                  own);
        }
        std::string text = "[global]\nbuffer_pattern=0x10203040\n" + lines(global) + "include common.inc\n";
        for (std::size_t index = 0; index < sections.size(); ++index) {
            const std::string name = pick({"", "", "", "filename=old\n", "filename=new\n", "filename=x:y\n"});
            text +=
                fmt::format("[j{0}]\nstonewall\nwrite_iolog=j{0}.iolog\n{1}{2}", index, name, lines(sections[index]));
        }
        return {
            {"a.fio", text}, {"common.inc", lines(included)}, {"job.sh", "fio --" + join(command, " --") + " a.fio\n"}};
    }

private:
    std::size_t below(std::size_t count) { return random_() % count; }
    std::string pick(const Options& choices) { return choices[below(choices.size())]; }
    static std::string lines(const Options& options) { return join(options, "\n") + "\n"; }

    std::mt19937 random_;
};

/// For each file and direction, the offsets at which the number of passes over it changes.
std::string coverage_of(const std::string& iolog) {
    std::map<std::tuple<std::string, std::string, std::int64_t>, int> steps;
    for (const std::string_view line : split(iolog, '\n')) {
        // Newer logs start each line with a time.
        const std::vector<std::string_view> all = split_words(line);
        const auto words = std::span(all).last(std::min<std::size_t>(all.size(), 4));
        if (words.size() == 4 && (words[1] == "read" || words[1] == "write")) {
            const std::int64_t offset = parse_integer(words[2]).value_or(0);
            ++steps[{std::string(words[0]), std::string(words[1]), offset}];
            --steps[{std::string(words[0]), std::string(words[1]), offset + parse_integer(words[3]).value_or(0)}];
        }
    }
    std::string text;
    for (const auto& [place, step] : steps) {
        text += step == 0 ? "" : fmt::format("{} {} {}{:+} ", get<0>(place), get<1>(place), get<2>(place), step);
    }
    return text;
}

/// What each job read and wrote, and what each file holds at the end. Empty if fio refuses the job.
Files run(const Files& job) {
    TempFolder folder;
    for (const auto& [path, text] : job) {
        folder.write(path, text);
    }
    folder.write("old", std::string(3 * MiB, 'o'));
    if (run_command({"timeout", "60", "sh", "job.sh"}, {.folder = folder.path()}).status != 0) {
        return {};
    }
    Files result;
    for (const std::string& path : files_below(folder.path(), "")) {
        const std::string name(base_name(path));
        const std::string bytes = job.contains(name) || std::filesystem::file_size(path) == 0 ? "" : read_file(path);
        result[name] = name.ends_with(".iolog")
                           ? coverage_of(bytes)
                           : fmt::format("{} bytes, {:x}", bytes.size(), std::hash<std::string>()(bytes));
    }
    return result;
}

TEST(FioProperty, ThePatchedJobReadsAndWritesTheSameFilesAndBytes) {
    JobBuilder blocks = small("fio", "/scratch/f.{}");
    JobBuilder reads = shuffled("fio", true);
    JobBuilder syncs = synced("fio");
    JobBuilder writes = shuffled("fio", false);
    constexpr unsigned count = 36;
    constexpr unsigned at_once = 12;
    std::size_t compared = 0;
    for (unsigned first = 0; first < count; first += at_once) {
        std::vector<std::tuple<Files, std::future<Files>, std::future<Files>>> trials;
        for (unsigned seed = first; seed < first + at_once; ++seed) {
            const Files before = Generator(seed).job();
            Files after = patched(syncs.profile(), before, {.less_data = true});
            after = seed % 4 == 0 ? after : patched(blocks.profile(), after);
            after = seed % 4 == 1 ? after : patched(reads.profile(), patched(writes.profile(), after));
            if (after != before) {
                // fio mostly sleeps.
                trials.emplace_back(after, std::async(std::launch::async, run, before),
                                    std::async(std::launch::async, run, after));
            }
        }
        for (auto& [job, before, after] : trials) {
            if (const Files expected = before.get(); !expected.empty()) {
                ++compared;
                EXPECT_EQ(after.get(), expected) << job.at("job.sh") << job.at("a.fio") << "included:\n"
                                                 << job.at("common.inc");
            }
        }
    }
    RecordProperty("compared", static_cast<int>(compared));
    EXPECT_GE(compared, count * 2 / 5);
}

} // namespace
} // namespace iosage::testing::fio_property_test
