#include "explore/aggregate/team_aggregate.h"

#include "common/property.h"
#include "explore/aggregate/aggregate_cache.h"
#include "explore/exploring.h"

namespace iosage::testing::shares_test {
namespace {

using namespace explore;

PROPERTY(Shares, MergeInAnyOrderToTheAggregateOfOneProcess) {
    TraceBuilder trace;
    for (int left = *rc::gen::inRange(1, 200); left > 0; --left) {
        const int rank = *rc::gen::inRange(0, 7);
        trace.add(rank, {*rc::gen::element<const char*>("read", "write", "stat"),
                         "/f" + std::to_string(*rc::gen::inRange(0, 9)), *rc::gen::inRange(0, 300 << rank) / 1000.0,
                         *rc::gen::inRange(0, 3000) / 1000.0, *rc::gen::inRange(0, 1 << 24)});
    }
    const Binning binning{.most_cells = *rc::gen::element<std::size_t>(10, 300, 500'000)};
    ShareMerger merger(trace, binning);
    std::vector<std::string> late;
    for (std::size_t first = 0; first < trace.part_count();) {
        const std::size_t count = std::min(*rc::gen::element<std::size_t>(1, 2, 3), trace.part_count() - first);
        std::string partial = sum_up_share(trace, {first, count, merger.doublings()}, binning, 2);
        if (*rc::gen::arbitrary<bool>()) {
            late.push_back(std::move(partial));
        } else {
            merger.add(partial);
        }
        first += count;
    }
    std::for_each(late.rbegin(), late.rend(), [&](const std::string& partial) { merger.add(partial); });
    RC_ASSERT(aggregate_to_bytes(merger.build(1).aggregate) == aggregate_to_bytes(aggregate_of(trace, binning, 1)));
}

TEST(Shares, BytesThatEndEarlyAreRefused) {
    TraceBuilder trace;
    trace.add(0, {"write", "/f", 0.5, 2, 4000});
    const std::string partial = sum_up_share(trace, {0, 1, {}}, {}, 1);
    ShareMerger merger(trace, {});
    EXPECT_THAT(error_of([&] { merger.add(partial.substr(0, partial.size() / 2)); }).cause(),
                HasSubstr("cannot be read"));
}

} // namespace
} // namespace iosage::testing::shares_test
