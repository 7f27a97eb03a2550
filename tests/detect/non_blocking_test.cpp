#include "common/checks.h"
#include "common/job_builder.h"

namespace iosage::testing::non_blocking_test {
namespace {

using namespace detect;

/// As Darshan records the same job if it calls MPI_File_iwrite_at or MPI_File_iwrite_at_all.
std::vector<std::string> detected_without_blocking(Api api) {
    JobBuilder job(64);
    job.shared({.file = "/scratch/field", .size = 4 * KiB, .count = 20'000, .api = api, .seconds = 60});
    const std::span<Word> record = job.profile().table(Module::mpiio).edit(0);
    record[mpiio::NB_WRITES] =
        std::exchange(record[mpiio::COLL_WRITES], 0) + std::exchange(record[mpiio::INDEP_WRITES], 0);
    return detected(job.profile());
}

TEST(NonBlockingCalls, AreCollectiveIfTheyWereCombinedOnTheWay) {
    EXPECT_THAT(detected_without_blocking(Api::collective), IsEmpty());
}

TEST(NonBlockingCalls, AreIndependentIfEachReachedStorageFromItsRank) {
    EXPECT_THAT(detected_without_blocking(Api::independent), Contains("interface_choice"));
}

} // namespace
} // namespace iosage::testing::non_blocking_test
