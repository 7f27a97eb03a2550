#include "base/input_file.h"
#include "common/checks.h"
#include "common/log_builder.h"
#include "common/program.h"

namespace iosage::testing::parser_text_test {
namespace {

using namespace formats;

std::string base_text() {
    return run_iosage({"dump", example("rank0-funnel")}).out;
}

std::string totals_text() {
    return read_file(source_path("examples/checkpoint-small-writes.txt"));
}

TEST(ParserText, PastedAndMailedFormsGiveTheSameDiagnosis) {
    const std::string text = base_text();
    const std::string clean = run_iosage({"-", "-f", "json"}, {.input = text}).out;
    EXPECT_THAT(clean, HasSubstr("/scratch/run/field.dat"));
    for (const std::string& form :
         {gzip(text), replace_all(text, "\n", "\r\n"), "\xEF\xBB\xBF" + text, replace_all(text, "\t", "    "),
          replace_all(text, "\tPOSIX_", "\t\nPOSIX_"), replace_all(text, "\t/scratch/run", "\n/scratch/run"),
          "Hello,\nwhy is this slow?\n\n> " + replace_all(text, "\n", "\n> ") + "\nThanks\n",
          text + run_iosage({"dump", "--total", example("rank0-funnel")}).out.substr(30)}) {
        EXPECT_EQ(run_iosage({"-", "-f", "json"}, {.input = form}).out, clean);
    }
}

TEST(ParserText, NamesKeepTheirBlanks) {
    for (const std::string gap : {"\t", "  "}) {
        const Profile profile = read_bytes(replace_all("POSIX|0|5|POSIX_OPENS|1|/my data/a b.txt|/|ext4\n", "|", gap));
        EXPECT_EQ(profile.names.find(5), "/my data/a b.txt");
    }
}

TEST(ParserText, OldParsersNamesAreUnderstood) {
    const Profile profile = read_bytes("# darshan log version: 3.10\n# nprocs: 1\n"
                                       "POSIX\t0\t5\tPOSIX_F_OPEN_TIMESTAMP\t2.5\t/f\t/\tlustre\n"
                                       "LUSTRE\t0\t5\tLUSTRE_OSTS\t24\t/f\t/\tlustre\n"
                                       "LUSTRE\t0\t5\tLUSTRE_STRIPE_SIZE\t65536\t/f\t/\tlustre\n"
                                       "LUSTRE\t0\t5\tLUSTRE_OST_ID_0\t14\t/f\t/\tlustre\n");
    EXPECT_EQ(profile.table(Module::posix)[0].real(posix::F_OPEN_START_TIMESTAMP), 2.5);
    EXPECT_EQ(profile.table(Module::posix)[0].integer(posix::READS), -1);
    EXPECT_THAT(profile.layouts.at(0).components.at(0).targets, ElementsAre(14));
}

TEST(ParserText, TotalsShowWhatTheyCanAndLeaveTheRestUnknown) {
    const detect::Diagnosis diagnosis = shipped().diagnose(read_bytes(totals_text())).diagnosis;
    EXPECT_THAT(detected(diagnosis), ElementsAre("access_granularity"));
    for (const detect::PatternVerdict& pattern : diagnosis.patterns) {
        if (pattern.name == "file_strategy" || pattern.name == "parallelism_efficiency") {
            EXPECT_EQ(pattern.probability, std::nullopt) << pattern.name;
        }
    }
    const detect::Diagnosis from_log = shipped().diagnose(example("checkpoint-small-writes")).diagnosis;
    EXPECT_NEAR(diagnosis.job.io_seconds.value_or(0), from_log.job.io_seconds.value_or(1), 0.001);
    EXPECT_EQ(diagnosis.job.bytes_written, from_log.job.bytes_written);
    EXPECT_THAT(diagnosis.warnings, ElementsAre(HasSubstr("job totals")));
}

TEST(ParserText, TotalsOfHealthyRunsRaiseNoAlarm) {
    for (const std::string name : {"healthy-collective", "checkpoint-buffered"}) {
        EXPECT_THAT(detected(read_bytes(run_iosage({"dump", "--total", example(name)}).out)), IsEmpty()) << name;
    }
}

TEST(ParserText, AnExcerptInventsNoFindings) {
    const std::string text = run_iosage({"dump", example("checkpoint-buffered")}).out;
    std::string filtered;
    for (const std::string_view line : split(text, '\n')) {
        if (line.starts_with('#') || contains(line, "BYTES") || contains(line, "POSIX_WRITES")) {
            filtered.append(line).push_back('\n');
        }
    }
    for (const std::string& excerpt : {filtered, text.substr(0, text.find("\nPOSIX\t1\t") + 1)}) {
        const detect::Diagnosis diagnosis = shipped().diagnose(read_bytes(excerpt)).diagnosis;
        EXPECT_THAT(detected(diagnosis), IsEmpty());
        EXPECT_FALSE(diagnosis.job.is_complete);
    }
    EXPECT_EQ(error_of([&] { read_bytes(replace_all(text, "\t", ";")); }).kind(), ErrorKind::truncated);
    EXPECT_EQ(error_of([&] { read_bytes(replace_all(text, "\t0\t/", "\t0,0\t/")); }).kind(), ErrorKind::invalid);
}

TEST(ParserText, ACutOffOrGarbledTextSaysSo) {
    const std::string text = base_text();
    EXPECT_THAT(read_bytes(text.substr(0, text.find("POSIX_SEEKS"))).warnings, Contains(HasSubstr("cut off")));
    EXPECT_THAT(read_bytes(replace_all(text, "POSIX_SEEKS\t", "POSIX_SEEKS\tx")).warnings,
                Contains(HasSubstr("the first at line")));
    EXPECT_THAT(error_of([&] { read_bytes(text + text); }).cause(), HasSubstr("second log"));
    EXPECT_THAT(error_of([] { read_bytes(totals_text().substr(0, 1200)); }).cause(), HasSubstr("no counters"));
    EXPECT_EQ(error_of([&] { read_bytes(gzip(text).substr(0, 900)); }).kind(), ErrorKind::truncated);
}

} // namespace
} // namespace iosage::testing::parser_text_test
