#include "formats/table.h"

#include "formats/dftracer_reading.h"
#include "formats/source.h"

namespace iosage::testing::table_test {
namespace {

using formats::Source;

std::size_t events_in(const Source& source) {
    return TraceReading(*source.trace()).events.size();
}

TEST(FormatTable, ATraceIsReadInEitherCompression) {
    const std::string trace = "[\n" + event_line("read") + event_line("write");
    for (const std::string& saved : {trace, gzip(trace), compress(trace, Compression::bzip2)}) {
        EXPECT_EQ(events_in(Source(InputFile::from_bytes("trace", saved))), 2);
    }
}

TEST(FormatTable, AFoldersTraceHasOnlyThePartsOfOneFormat) {
    TempFolder folder;
    folder.write("a.pfw", "[\n" + event_line("read"));
    folder.write("renamed", "[\n" + event_line("write"));
    folder.write("notes.txt", "hello\n");
    folder.write("7.json", R"([{"systemcall": "read", "timestamp": "2024-01-01T00:00:00.000000"}])");
    const Source source = Source::open(folder.path());
    EXPECT_THAT(source.trace()->files(), ElementsAre(folder / "a.pfw", folder / "renamed"));
    EXPECT_THAT(source.trace()->info().warnings, ElementsAre(HasSubstr("such as 7.json, are left out")));
}

TEST(FormatTable, ARefusalNamesWhatAnotherCommandReads) {
    const Error tasks = error_of([] { read_bytes("task_id\thash\tname\trealtime\n", "trace.txt"); });
    EXPECT_EQ(tasks.cause(), "not a Darshan log: it is a Nextflow trace");
    EXPECT_THAT(tasks.help(), HasSubstr("iosage workflow"));
    const Error jobs = error_of([] { read_bytes("POSIX_BYTES_READ,POSIX_BYTES_WRITTEN\n1,2\n", "jobs.csv"); });
    EXPECT_EQ(jobs.cause(), "not a Darshan log: it is a table of jobs");
    EXPECT_THAT(jobs.help(), HasSubstr("iosage fleet"));
}

} // namespace
} // namespace iosage::testing::table_test
