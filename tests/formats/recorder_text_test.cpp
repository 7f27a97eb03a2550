#include "base/input_file.h"
#include "base/limits.h"
#include "common/checks.h"
#include "common/recorder_traces.h"

namespace iosage::testing::recorder_text_test {
namespace {

using namespace formats;

/// Each call is "FUNCTION DEPTH LAYER ( ARGUMENTS )".
Recording read_calls(const std::vector<std::string>& calls) {
    std::string text;
    for (const std::string& call : calls) {
        text += "1.0 2.0 " + call + "\n";
    }
    TempFolder folder;
    return read_recording(folder.write("0.txt", text));
}

template <class Value> std::vector<Value> each(const std::vector<RecordedCall>& calls, Value RecordedCall::* member) {
    std::vector<Value> values;
    values.reserve(calls.size());
    for (const RecordedCall& call : calls) {
        values.push_back(call.*member);
    }
    return values;
}

TEST(RecorderText, OneFileIsTheRankOfItsName) {
    const Recording one = read_recording(recorder_example("shared-mpiio-patterns/_text/2.txt"));
    EXPECT_EQ(one.reports.size(), 1);
    EXPECT_EQ(one.calls, read_recording(recorder_example("shared-mpiio-patterns")).of_rank(2));
}

TEST(RecorderText, BadLinesAreCountedAndTheFirstIsShown) {
    TempFolder folder;
    const std::string path = folder.write(
        "00.txt", "0.5 0.75 fsync 0 0 ( /a )\r\n\nnonsense\n1e99 2 fsync 0 0 ( /a )\n1 2 fsync 0 0 ( /a )");
    const Recording recording = read_recording(folder.path());
    EXPECT_THAT(each(recording.calls, &RecordedCall::duration), ElementsAre(250'000'000, 1'000'000'000));
    EXPECT_EQ(recording.reports.at(0).bad_lines, 2);
    EXPECT_EQ(recording.reports.at(0).first_bad_line, path + ":3: nonsense");
    EXPECT_THAT(recording.cut_parts(), IsEmpty());
}

TEST(RecorderText, CutMissingAndOverlongFilesGiveWhatThereIs) {
    const std::string line = "1 2 fsync 0 0 ( /a )\n";
    TempFolder folder;
    folder.write("_text/0.txt", line + "2 3 write 0 0 ( /a %p 40");
    folder.write("_text/2.txt", line);
    folder.write("_text/3.txt", line + std::string(2 * limits::line_bytes, 'x'));
    const Recording recording = read_recording(folder.path());
    EXPECT_THAT(each(recording.calls, &RecordedCall::rank), ElementsAre(0, 2, 3));
    EXPECT_THAT(recording.cut_parts(), ElementsAre(0, 1, 3));
    EXPECT_THAT(recording.reports[1].warnings, ElementsAre(HasSubstr("the file of rank 1 is missing")));
}

TEST(RecorderText, VeryManyMissingRanksGetOneWarning) {
    TempFolder folder;
    folder.write("50000000.txt", "1 2 fsync 0 0 ( /a )\n");
    const Recording recording = read_recording(folder.path());
    EXPECT_EQ(recording.reports.size(), 1);
    EXPECT_THAT(recording.info.warnings, Contains(HasSubstr("only 1 of the job's 50000001 ranks")));
}

TEST(RecorderText, PatternsWithoutTheirHeaderAreWarnedOf) {
    TempFolder folder;
    folder.write("0.txt", read_file(recorder_example("shared-mpiio-patterns/_text/0.txt")));
    EXPECT_THAT(read_recording(folder.path()).reports.at(0).warnings, ElementsAre(HasSubstr("stored as patterns")));
}

TEST(RecorderCalls, SizesAndFilesComeFromEachFunctionsOwnArguments) {
    const Recording recording = read_calls({
        "fwrite 0 0 ( %p 8 16 /a )",
        "vfprintf 0 0 ( /a 13 )",
        "readv 0 0 ( /a 100 2 )",
        "__xstat64 0 0 ( 1 /b %p )",
        "mmap 0 0 ( %p 4096 1 2 /c 0 )",
        "umask 0 0 ( 18 )",
        "write 0 0 ( ??? %p -1 )",
        "fread 0 0 ( %p 9223372036854775807 4 /a )",
        "read 0 4 ( )",
    });
    EXPECT_THAT(each(recording.calls, &RecordedCall::size),
                ElementsAre(128, 12, 100, 0, 0, 0, 0, limits::largest_transfer, 0));
    EXPECT_THAT(each(recording.calls, &RecordedCall::file),
                ElementsAre("/a", "/a", "/a", "/b", "/c", "", "", "/a", ""));
    EXPECT_EQ(recording.calls.back().layer, EventLayer::region);
}

TEST(RecorderCalls, OnlyStatedOffsetsAreSet) {
    const Recording recording =
        read_calls({"pwrite64 0 0 ( /a %p 10 4096 )", "write 0 0 ( /a %p 10 )", "lseek 0 0 ( /a -5 1 )",
                    "fseek 0 0 ( /a 0 2 )", "pread 0 0 ( /a %p 1 9223372036854775807 )"});
    EXPECT_THAT(each(recording.calls, &RecordedCall::offset), ElementsAre(4096, unknown_offset, -5, 0, unknown_offset));
    EXPECT_THAT(each(recording.calls, &RecordedCall::whence),
                ElementsAre(Whence::start, Whence::start, Whence::current, Whence::end, Whence::start));
}

TEST(RecorderCalls, OpensSayWhetherTheyAppend) {
    const Recording recording = read_calls({"open 0 0 ( /a 1089 420 )", "open 0 0 ( /a 65 420 )", "fopen 0 0 ( /a a+ )",
                                            "fopen 0 0 ( /a w )", "MPI_File_open 0 1 ( MPI_COMM_SELF /a 132 %p 0-0 )"});
    EXPECT_THAT(each(recording.calls, &RecordedCall::appends), ElementsAre(true, false, true, false, true));
}

TEST(RecorderCalls, MpiIoOffsetsFollowTheViewOfTheirHandle) {
    const Recording recording = read_calls({
        "MPI_File_open 0 1 ( MPI_COMM_WORLD /a 9 %p 0-0 )",
        "MPI_File_open 0 1 ( MPI_COMM_WORLD /b 9 %p 0-1 )",
        "MPI_File_set_view 0 1 ( 0-0 100 MPI_DOUBLE MPI_DOUBLE %p %p )",
        "MPI_File_write_at 0 1 ( 0-0 3 %p 2 MPI_DOUBLE  )",
        "MPI_File_write_at 0 1 ( 0-1 3 %p 2 MPI_SHORT  )",
        "MPI_File_seek 0 1 ( 0-0 -1 MPI_SEEK_CUR )",
        "MPI_File_set_view 0 1 ( 0-1 0 MPI_TYPE_UNKNOWN MPI_TYPE_UNKNOWN %p %p )",
        "MPI_File_write_at 0 1 ( 0-1 3 %p 2 MPI_BYTE  )",
        "MPI_File_write_at 0 1 ( MPI_FILE_UNKNOWN 3 %p 1 MPI_INT  )",
    });
    const std::vector<RecordedCall> writes = recording.named("MPI_File_write_at");
    EXPECT_THAT(each(writes, &RecordedCall::file), ElementsAre("/a", "/b", "/b", ""));
    EXPECT_THAT(each(writes, &RecordedCall::size), ElementsAre(16, 4, 2, 4));
    EXPECT_THAT(each(writes, &RecordedCall::offset), ElementsAre(124, 3, unknown_offset, unknown_offset));
    EXPECT_EQ(recording.named("MPI_File_seek").at(0).offset, -8);
}

TEST(RecorderCalls, ADerivedTypeTakesTheBytesOfTheCallsWithin) {
    const Recording recording = read_calls({
        "MPI_File_write_all 0 1 ( 0-0 %p 1 MPI_TYPE_UNKNOWN  )",
        "pread 1 0 ( /a %p 999 0 )",
        "pwrite 1 0 ( /a %p 30 0 )",
        "pwrite 1 0 ( /a %p 12 50 )",
        "pwrite 0 0 ( /a %p 500 0 )",
        "MPI_File_write_all 0 1 ( 0-0 %p 1 particle  )",
        "pwrite 1 0 ( /a %p 7 0 )",
    });
    EXPECT_THAT(each(recording.named("MPI_File_write_all"), &RecordedCall::size), ElementsAre(42, 7));
}

TEST(RecorderCalls, Hdf5CallsTakeTheFileWithinThemOrTheOnlyOpenOne) {
    const Recording recording = read_calls({
        "H5Fcreate 0 3 ( a.h5 2 0 0 )",
        "open 1 0 ( /etc/data.h5 0 )",
        "open 1 0 ( /run/a.h5 578 420 )",
        "H5Dwrite 0 3 ( 5 1 0 0 0 %p )",
        "H5Fopen 0 3 ( /run/b.h5 0 0 )",
        "H5Dwrite 0 3 ( 5 1 0 0 0 %p )",
        "H5Dwrite 0 3 ( 5 1 0 0 0 %p )",
        "pwrite 1 0 ( /run/a.h5 %p 64 0 )",
        "H5Fclose 0 3 ( 4 )",
        "close 1 0 ( /run/a.h5 )",
        "H5Dwrite 0 3 ( 6 1 0 0 0 %p )",
        "H5Pclose 0 3 ( 7 )",
    });
    EXPECT_THAT(each(recording.named("H5Dwrite"), &RecordedCall::file),
                ElementsAre("/run/a.h5", "", "/run/a.h5", "/run/b.h5"));
    EXPECT_THAT(each(recording.named("H5Dwrite"), &RecordedCall::size), ElementsAre(0, 0, 64, 0));
    EXPECT_EQ(recording.named("H5Pclose").at(0).file, "");
}

TEST(RecorderCalls, NetcdfIdsLeadToTheirFiles) {
    const Recording recording = read_calls({
        "ncmpi_create 0 5 ( %p /p.nc 0 %p 0 )",
        "nc_open 0 6 ( /n.nc 0 65536 )",
        "ncmpi_put_vara_int_all 0 5 ( 0 1 [0] [4] %p )",
        "nc_get_var_int 0 6 ( 65538 1 %p )",
        "ncmpi_strerror 0 5 ( 0 )",
        "ncmpi_open 0 5 ( %p /q.nc 0 %p 0 )",
        "ncmpi_close 0 5 ( 0 )",
    });
    EXPECT_THAT(each(recording.calls, &RecordedCall::file),
                ElementsAre("/p.nc", "/n.nc", "/p.nc", "/n.nc", "", "/q.nc", "/q.nc"));
}

} // namespace
} // namespace iosage::testing::recorder_text_test
