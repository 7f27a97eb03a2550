#include <filesystem>

#include "common/checks.h"
#include "common/files.h"
#include "diagnose/report/diagnosis_report.h"
#include "fuzz/mutator.h"

namespace iosage::testing::damaged_examples_test {
namespace {

std::vector<std::string> example_logs() {
    std::vector<std::string> paths = files_below(example_folder(), ".darshan");
    paths.push_back(source_path("examples/checkpoint-small-writes.txt"));
    return paths;
}

/// Empty for a diagnosis, which must then be fit to print.
std::optional<Error> refusal_of(std::string_view log) {
    std::string json;
    try {
        const diagnose::JobReport report =
            shipped().diagnose(formats::Source(InputFile::from_bytes("job.darshan", log)));
        for (const detect::Finding& finding : report.diagnosis.findings) {
            EXPECT_GE(finding.seconds, 0);
            EXPECT_LE(finding.seconds, report.diagnosis.job.io_seconds.value_or(0) * (1 + 1e-9));
        }
        JsonWriter writer(json);
        diagnose::write_diagnosis_json(writer, report);
    } catch (const Error& error) {
        EXPECT_TRUE(error.subject().starts_with("job.darshan") && !error.cause().empty() && !error.help().empty())
            << error.what();
        return error;
    }
    EXPECT_EQ(parse_json(json, "the report").type(), Node::Type::table);
    return std::nullopt;
}

class DamagedExample : public ::testing::TestWithParam<std::string> {
protected:
    static constexpr unsigned rounds = 200;

    void flip_bytes(std::string& bytes) {
        for (std::size_t count = 1 + random() % 8; count > 0 && !bytes.empty(); --count) {
            bytes[random() % bytes.size()] = static_cast<char>(random());
        }
    }

    const std::string log = read_file(GetParam());
    const bool is_text = GetParam().ends_with(".txt");
    std::mt19937 random{1}; // NOLINT(bugprone-random-generator-seed): the damage must repeat
};

TEST_P(DamagedExample, EveryTruncationIsCalledOneOrDiagnosed) {
    ASSERT_EQ(refusal_of(log), std::nullopt);
    for (std::size_t length = 1; length < log.size(); ++length) {
        const std::optional<Error> error = refusal_of(std::string_view(log).substr(0, length));
        // Text that ends between two records is whole, for all that anyone can tell.
        ASSERT_TRUE(is_text || (error && error->kind() == ErrorKind::truncated)) << length;
    }
}

TEST_P(DamagedExample, ChangedBytesEndInADiagnosisOrAnError) {
    unsigned diagnosed = 0;
    for (unsigned round = 0; round < rounds; ++round) {
        SCOPED_TRACE(round);
        std::string damaged = log;
        flip_bytes(damaged);
        diagnosed += refusal_of(damaged) ? 0 : 1;
    }
    EXPECT_GT(diagnosed, rounds / 4);
}

/// Within the inflated regions, where no checksum catches it.
TEST_P(DamagedExample, ChangedValuesEndInADiagnosisOrAnError) {
    unsigned diagnosed = 0;
    for (unsigned round = 0; round < rounds; ++round) {
        SCOPED_TRACE(round);
        fuzz::Mutator mutator(round, [&](std::string& bytes) { flip_bytes(bytes); });
        const std::string damaged = mutator.mutate(log, is_text ? fuzz::Shape::text : fuzz::Shape::darshan_log);
        diagnosed += damaged == log || refusal_of(damaged) ? 0 : 1;
    }
    EXPECT_GT(diagnosed, rounds / 2);
}

INSTANTIATE_TEST_SUITE_P(Examples, DamagedExample, ::testing::ValuesIn(example_logs()), [](const auto& example) {
    return replace_all(replace_all(std::filesystem::path(example.param).filename(), "-", "_"), ".", "_");
});

} // namespace
} // namespace iosage::testing::damaged_examples_test
