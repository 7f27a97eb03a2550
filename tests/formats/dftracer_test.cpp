#include <fmt/format.h>

#include "formats/dftracer_reading.h"

namespace iosage::testing::dftracer_test {
namespace {

using namespace formats;

std::string timed(const std::string& start, const std::string& duration) {
    return R"({"name":"close","cat":"POSIX","pid":7,"ph":"X","ts":)" + start + R"(,"dur":)" + duration + "}\n";
}

std::string aggregate(const std::string& name, const std::string& phase, const std::string& arguments) {
    return replace_all(event_line(name, arguments), R"("dur":5,"ph":"X")", R"("ph":)" + phase);
}

TEST(Dftracer, ReadsTheQuotedNumbersOf2023) {
    const auto trace = read_dftracer(
        "[\n "
        R"({"id":"0","name":"pwrite","cat":"POSIX","pid":"11","tid":"22","ts":"1698080323500000","dur":"141",)"
        R"("ph":"X","args":{"hostname":"n1","ret":"4096","offset":"8192","fname":"/p/a","fd":18}})");
    ASSERT_EQ(trace.events.size(), 1);
    const Event& event = trace.events[0];
    EXPECT_EQ(std::tuple(event.start, event.duration, event.size, event.offset, event.descriptor),
              std::tuple(0, 141'000, 4096, 8192, 18));
    EXPECT_THAT(trace.paths(), ElementsAre("/p/a"));
    EXPECT_EQ(trace.process(event).node, "n1");
    EXPECT_EQ(trace.process(event).id, 11);
    EXPECT_EQ(trace.entries.threads[event.thread].id, 22);
    EXPECT_EQ(trace.info.job.start_time, 1698080323.5);
    EXPECT_EQ(trace.info.format, "DFTracer");
    EXPECT_FALSE(trace.reports[0].is_cut_short);
}

TEST(Dftracer, ResolvesHashesOfEveryWidth) {
    for (const auto& [first, second] :
         std::vector<std::pair<std::string, std::string>>{{"5692", "5693"},
                                                          {"18446744073709551614", "18446744073709551615"},
                                                          {R"("00ff00ff00ff00fe")", R"("00ff00ff00ff00ff")"}}) {
        const auto trace = read_dftracer(metadata_line("FH", "/a", first) + metadata_line("FH", "/b", second) +
                                         metadata_line("HH", "n1", first) +
                                         event_line("close", fmt::format(R"("hhash":{},"fhash":{})", first, second)) +
                                         event_line("close", R"("fhash":)" + first));
        ASSERT_THAT(trace.paths(), ElementsAre("/b", "/a")) << first;
        EXPECT_EQ(trace.process(trace.events[0]).node, "n1");
    }
}

TEST(Dftracer, TakesTheLatestDefinitionOfACollidingHash) {
    const std::string use = event_line("close", R"("fhash":9)");
    const auto trace = read_dftracer_files({metadata_line("FH", "/a", "9") + use + metadata_line("FH", "/b", "9") + use,
                                            metadata_line("FH", "/c", "9") + metadata_line("SH", "x", "9") + use});
    EXPECT_THAT(trace.paths(), ElementsAre("/a", "/b", "/c"));
}

TEST(Dftracer, LooksForAnUndefinedHashInEveryFileAndThenUsesItAsTheName) {
    const auto trace = read_dftracer_files(
        {event_line("close", R"("hhash":3,"fhash":1)") + event_line("close", R"("hhash":3,"fhash":2)"),
         gzip(metadata_line("FH", "/elsewhere", "1") + metadata_line("HH", "n3", "3"))});
    ASSERT_THAT(trace.paths(), ElementsAre("/elsewhere", "2"));
    EXPECT_EQ(trace.process(trace.events[0]).node, "n3");
}

TEST(Dftracer, KeepsApartProcessesWithOneIdOnTwoHosts) {
    const std::string use = event_line("close", R"("hhash":1)");
    const auto trace = read_dftracer(metadata_line("HH", "n1", "1") + use + metadata_line("HH", "n2", "1") + use);
    EXPECT_EQ(trace.process(trace.events.at(0)).node, "n1");
    EXPECT_EQ(trace.process(trace.events.at(1)).node, "n2");
}

TEST(Dftracer, TakesTheRankFromBeforeOrAfterTheEvents) {
    const std::string rank = metadata_line("PR", "rank", R"("47")") + metadata_line("PR", "core_affinity", "[0,1]");
    const std::string event = event_line("close", R"("hostname":"n1")");
    for (const std::string& text : {rank + event, event + rank}) {
        const auto trace = read_dftracer(text);
        ASSERT_EQ(trace.entries.processes.size(), 1);
        EXPECT_EQ(trace.entries.processes[0].rank, 47);
    }
}

TEST(Dftracer, TakesCommandAndApplicationFromTheStartRecord) {
    const auto with_program = [](const std::string& program) {
        return read_dftracer(metadata_line("SH", "/bin/python;train.py;", "1") + metadata_line("SH", program, "2") +
                             event_line("start", R"("cmd_hash":1,"exec_hash":2)", "dftracer"));
    };
    EXPECT_EQ(with_program("train.py").info.job.command, "/bin/python train.py");
    EXPECT_EQ(with_program("train.py").entries.processes.at(0).application, "train.py");
    EXPECT_EQ(with_program("DEFAULT").entries.processes.at(0).application, "python");
}

TEST(Dftracer, SortsCallsIntoLayers) {
    const std::vector<std::array<std::string, 3>> cases{
        {"read", "posix", "posix"},     {"fread", "STDIO", "stdio"},   {"MPI_File_open", "MPIIO", "mpiio"},
        {"H5Dwrite", "HDF5", "hdf5"},   {"MPI_Barrier", "MPI", "mpi"}, {"Torch.compute", "ai_framework", "compute"},
        {"step", "compute", "compute"}, {"read", "reader", "region"},  {"precompute", "CPP_APP", "region"},
        {"end", "dftracer", "region"}};
    std::string text;
    for (const auto& [name, category, layer] : cases) {
        text += event_line(name, "", category);
    }
    const auto trace = read_dftracer(text);
    for (std::size_t index = 0; index < cases.size(); ++index) {
        EXPECT_EQ(name_of(trace.call(trace.events.at(index)).layer), cases[index][2]) << cases[index][0];
    }
}

TEST(Dftracer, GivesSizesOnlyToTransfersThatSucceed) {
    const auto trace =
        read_dftracer(event_line("read", R"("ret":10,"count":99)") +
                      event_line("fwrite", R"("ret":3,"size":8)", "STDIO") + event_line("write", R"("ret":-1)") +
                      event_line("write", R"("ret":18446744073709551615)") + event_line("readlink", R"("ret":20)") +
                      event_line("mmap", R"("length":40,"offset":4096)") + event_line("read", R"("ret":-5)", "reader"));
    EXPECT_THAT(trace.all(&Event::size), ElementsAre(10, 24, 0, 0, 0, 0, 0));
    EXPECT_THAT(trace.all(&Event::failed), ElementsAre(false, false, true, true, false, false, false));
    EXPECT_THAT(trace.all(&Event::offset), Each(unknown_offset));
}

TEST(Dftracer, ReadsWhereSeeksGo) {
    const auto trace = read_dftracer(event_line("lseek64", R"("ret":900,"offset":-100,"whence":2)") +
                                     event_line("fseek", R"("ret":0,"offset":-100,"whence":2)", "STDIO") +
                                     event_line("fseek", R"("ret":0,"offset":16,"whence":1)", "STDIO") +
                                     event_line("lseek", R"("ret":-1,"offset":5,"whence":0)"));
    EXPECT_THAT(trace.all(&Event::offset), ElementsAre(900, -100, 16, unknown_offset));
    EXPECT_THAT(trace.all(&Event::whence), ElementsAre(Whence::start, Whence::end, Whence::current, Whence::start));
}

TEST(Dftracer, ReadsWhatOpensReturnAndWhetherTheyAppend) {
    const auto trace = read_dftracer(metadata_line("FH", "/folder", "1") + metadata_line("FH", "log", "2") +
                                     event_line("openat", R"("fhash":1,"pathname_hash":2,"ret":5,"flags":1089)") +
                                     event_line("open", R"("fhash":1,"ret":-1,"flags":0)") +
                                     event_line("fopen", R"("fhash":2,"mode":"ab")", "STDIO") +
                                     event_line("fopen", R"("fhash":2,"mode":"w")", "STDIO"));
    EXPECT_THAT(trace.paths(), ElementsAre("log", "/folder", "log", "log"));
    EXPECT_THAT(trace.all(&Event::descriptor), ElementsAre(5, -1, -1, -1));
    EXPECT_THAT(trace.all(&Event::appends), ElementsAre(true, false, true, false));
}

TEST(Dftracer, ReadsAggregatesAndIntegerPhasesButNotCounters) {
    const auto trace = read_dftracer(
        aggregate("read", R"("A")", R"("dft_cnt":4,"dur_sum":100,"dur_min":1,"ret_sum":4000,"offset":8)") +
        aggregate("write", R"("C")", R"("dft_cnt":3,"dur":7,"ret":50)") +
        aggregate("fread", "3", R"("dft_cnt":2,"dur":1,"ret_sum":5,"size":8)") +
        aggregate("cpu", "2", R"("idle":9.5)") + replace_all(metadata_line("FH", "/a", "1"), R"("M")", "4") +
        replace_all(event_line("close", R"("fhash":1)"), R"("X")", R"(1,"type":3)"));
    EXPECT_THAT(trace.all(&Event::count), ElementsAre(4, 3, 2, 1));
    EXPECT_THAT(trace.all(&Event::duration), ElementsAre(100'000, 21'000, 2000, 5000));
    EXPECT_THAT(trace.all(&Event::size), ElementsAre(4000, 150, 40, 0));
    EXPECT_THAT(trace.all(&Event::offset), Each(unknown_offset));
    EXPECT_THAT(trace.paths(), ElementsAre("", "", "", "/a"));
    EXPECT_EQ(trace.reports[0].bad_lines, 0);
}

TEST(Dftracer, TellsEachFilesTimeUnitFromTheSizeOfItsTimes) {
    const auto trace = read_dftracer_files({timed("1700000000000000001", "2"), timed("1700000000000001", "2"),
                                            timed("1700000000001", "2"), timed("1700000000", "2"),
                                            timed("1700000000.000000007", "2.5e-3")});
    EXPECT_THAT(trace.all(&Event::start), ElementsAre(1, 1000, 1'000'000, 0, 7));
    EXPECT_THAT(trace.all(&Event::duration), ElementsAre(2, 2000, 2'000'000, 2'000'000'000, 2'500'000));
    EXPECT_EQ(trace.info.job.start_time, 1'700'000'000);
}

TEST(Dftracer, TakesAStatedUnitWhereTimesDoNotCountFromTheEpoch) {
    const std::string end = R"({"name":"end","cat":"dftracer","pid":7,"ts":20,"dur":0,"ph":1,)"
                            R"("args":{"cfg":{"dirs":["/a"],"time_metric":"MS"}}})";
    const auto trace = read_dftracer_files(
        {metadata_line("CM", "time_metric", R"("NS")") + timed("10", "2"), timed("10", "2"), timed("10", "2") + end});
    EXPECT_THAT(trace.all(&Event::duration), ElementsAre(2, 2000, 2'000'000, 0));
    EXPECT_EQ(trace.info.job.start_time, std::nullopt);
}

TEST(Dftracer, CountsFromTheEarliestFirstRecord) {
    const auto trace = read_dftracer_files(
        {event_line("a", "", "APP", 30), event_line("b", "", "APP", 10) + event_line("outer", "", "APP", 8), "[\n]"});
    EXPECT_THAT(trace.all(&Event::start), ElementsAre(20'000, 0, -2000));
}

TEST(Dftracer, RejectsTimesAndSizesBeyondTheLimits) {
    const auto trace = read_dftracer(timed("5", "1") + timed("1700000000000000", "-3") +
                                     timed("1800000000000000", "1") + timed("1700000000000000", "99999999999999") +
                                     timed("1e300", "1") + event_line("read", R"("ret":9000000000000000)") +
                                     event_line("fread", R"("ret":4294967296,"size":4294967296)") +
                                     aggregate("read", "3", R"("dft_cnt":5000000000)"));
    EXPECT_THAT(trace.all(&Event::duration), ElementsAre(0));
    EXPECT_EQ(trace.reports[0].bad_lines, 7);
    EXPECT_THAT(trace.reports[0].warnings, Contains(HasSubstr("more than a year")));
}

TEST(Dftracer, WarnsOnceOfATraceWithoutArguments) {
    const std::string bare = timed("1700000000000000", "1");
    const auto trace = read_dftracer_files({bare, bare});
    EXPECT_THAT(trace.info.warnings, ElementsAre(HasSubstr("DFTRACER_INC_METADATA=1")));
    EXPECT_FALSE(trace.info.has_offsets);
    EXPECT_THAT(trace.reports[0].warnings, IsEmpty());
}

TEST(Dftracer, WarnsOfTheOneFileWithoutArguments) {
    const auto trace = read_dftracer_files({event_line("read", R"("ret":1)"), event_line("read", R"("hhash":1)")});
    EXPECT_THAT(trace.info.warnings, IsEmpty());
    EXPECT_THAT(trace.reports[0].warnings, IsEmpty());
    EXPECT_THAT(trace.reports[1].warnings, ElementsAre(HasSubstr("1.pfw: the trace has only the names and times")));
}

TEST(Dftracer, RefusesATraceWithoutEventsOrWithAMissingFile) {
    EXPECT_THAT(error_of([] { read_dftracer("[\n" + metadata_line("HH", "n1", "1")); }).what(),
                HasSubstr("t.pfw: the DFTracer trace holds no events"));
    const TempFolder folder;
    EXPECT_EQ(error_of([&] { dftracer::open_trace({formats::LazyFile(folder / "gone.pfw")}, "job"); }).kind(),
              ErrorKind::io);
}

TEST(Dftracer, EachStreamFunctionHasItsOwnSignOfSize) {
    const auto line = [](const std::string& name, const std::string& arguments) {
        return event_line(name, arguments, "STDIO");
    };
    const auto trace = read_dftracer(line("fputc", R"("ret":97)") + line("getc_unlocked", R"("ret":0)") +
                                     line("fgetc", R"("ret":-1)") + line("fputs", R"("ret":1,"str_len":10)") +
                                     line("fputs", R"("ret":-1,"str_len":10)") + line("puts", R"("ret":1,"s_len":5)") +
                                     line("fgets", R"("num":100,"ret_len":11)") + line("fgets", R"("num":100)") +
                                     line("getw", R"("ret":-7)") + line("__isoc99_fscanf", R"("ret":3)") +
                                     line("vfprintf", R"("ret":12)") + line("getline", R"("ret":80)") +
                                     aggregate("fgetc", "3", R"("dft_cnt":51,"ret_sum":4849,"ret_min":-1)"));
    EXPECT_THAT(trace.all(&Event::size), ElementsAre(1, 1, 0, 10, 0, 6, 11, 0, 4, 0, 12, 80, 50));
}

TEST(Dftracer, ARealTraceOfStreamsHasTheBytesOfItsProgram) {
    for (const std::string name : {"plain", "agg"}) {
        const TraceReading trace =
            read_dftracer(read_file(source_path("tests/formats/data/dftracer-stdio/" + name + ".pfw.gz")));
        std::map<std::string, std::int64_t> bytes;
        for (const Event& event : trace.events) {
            bytes[trace.call(event).name] += event.size;
        }
        EXPECT_EQ(std::tuple(bytes["fputs"], bytes["fputc"], bytes["fgets"], bytes["fwrite"], bytes["fread"]),
                  std::tuple(1000, 100, 2100, 8000, 8000))
            << name;
    }
}

TEST(Dftracer, TheCommandOfAPipeHasNoSecret) {
    const auto trace =
        read_dftracer(metadata_line("FH", "fetch --token hunter22", "5") +
                      event_line("popen", R"("fhash":5)", "STDIO") + event_line("fgets", R"("fhash":5)", "STDIO"));
    EXPECT_THAT(trace.paths(), Each("fetch --token <removed>"));
}

} // namespace
} // namespace iosage::testing::dftracer_test
