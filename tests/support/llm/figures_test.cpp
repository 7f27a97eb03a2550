#include "support/llm/figures.h"

#include "common/checks.h"

namespace iosage::testing::figures_test {
namespace {

std::vector<std::string> unfounded(std::string_view claim) {
    constexpr std::string_view log =
        "256 ranks wrote 30.6 GiB in 1 min 45 s, 20% of the run, in 262,144 requests of 4 KiB\nio_form = 11\n600 MiB";
    return llm::check_figures(claim, llm::quantities_in(log), [](const llm::Quantity& one) { return one.text == "0"; })
        .unfounded;
}

TEST(QuotedFigures, MayBeRoundedOrConvertedButNotInvented) {
    EXPECT_THAT(
        unfounded(
            "Rank 0 of 256 writes 31 GB in 105 s (20%) via HDF5, netCDF-4, in 262144 calls of 4096 bytes; use 11."),
        IsEmpty());
    EXPECT_THAT(unfounded("512 ranks write 90 GiB for 11% of the run at 2 GB/s; expect 4.4x or 256×."),
                ElementsAre("512", "90 GiB", "11%", "2 GB/s", "4.4x", "256×"));
}

TEST(QuotedFigures, ATimeInTwoUnitsIsOneAndOneDigitIsNoExcuse) {
    EXPECT_THAT(unfounded("1 min 45 s, or 1 min 44 s, but not 45 s, and not 1 GB"), ElementsAre("45 s", "1 GB"));
}

} // namespace
} // namespace iosage::testing::figures_test
