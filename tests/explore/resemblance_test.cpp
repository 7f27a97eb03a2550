#include "explore/character/resemblance.h"

#include <fmt/format.h>

#include "explore/exploring.h"

namespace iosage::testing::resemblance_test {
namespace {

using namespace explore;

/// Far more calls than any of the programs makes afterwards.
void start_interpreter(TraceBuilder& trace, const std::string& open) {
    for (char name = 'a'; name <= 'z'; ++name) {
        const std::string module = fmt::format("/usr/lib/python3.11/{}.py", name);
        trace.add(0, {open, module}).repeat(0, 200, {"read", module, 0, 1e-4, 4096});
    }
}

struct Variant {
    int steps = 10;
    std::string stem = "/scratch/a/state";
    /// As a tracer records it that sees no stat and no sync, and glibc's own names.
    bool is_other_tracer = false;
};

Signature simulation(const Variant& variant = {}) {
    TraceBuilder trace;
    trace.details.format = variant.is_other_tracer ? "other" : "one";
    trace.details.has_durations = !variant.is_other_tracer;
    const std::string spelling = variant.is_other_tracer ? "64" : "";
    start_interpreter(trace, "open" + spelling);
    for (int step = 0; step < variant.steps; ++step) {
        const std::string file = fmt::format("{}{}.chk", variant.stem, step);
        trace.add(0, {"open" + spelling, file}).repeat(0, 8, {"pwrite" + spelling, file, 1, 1e-4, 1 << 20});
        trace.add(0, {"rename", file});
        if (!variant.is_other_tracer) {
            trace.repeat(0, 100, {"stat", file}).repeat(0, 8, {"fsync", file});
        }
    }
    return signature_of(aggregate_of(trace));
}

Signature loader() {
    TraceBuilder trace;
    trace.details.format = "one";
    start_interpreter(trace, "open");
    for (int image = 0; image < 50; ++image) {
        const std::string file = fmt::format("/scratch/a/{}.jpg", image);
        trace.add(0, {"open", file}).add(0, {"stat", file}).add(0, {"read", file, 1, 1e-4, 80'000});
    }
    return signature_of(aggregate_of(trace));
}

class Naming : public ::testing::Test {
protected:
    [[nodiscard]] std::optional<std::string> among_both(const Signature& trace) const {
        return find_resemblance(trace, {{"loader", "", &loading}, {"simulation", "", &simulating}}).application();
    }

    Signature simulating = simulation();
    Signature loading = loader();
};

TEST_F(Naming, ALongerRunOfAnotherCaseIsNamed) {
    EXPECT_EQ(among_both(simulation({.steps = 2000, .stem = "/home/b/protein_"})), "simulation");
    EXPECT_EQ(among_both(loader()), "loader");
}

TEST_F(Naming, AnotherTracersTraceIsNamed) {
    const Signature other = simulation({.is_other_tracer = true});
    EXPECT_NEAR(distance_between(other, simulating), 0, 1e-9);
    EXPECT_EQ(among_both(other), "simulation");
}

TEST_F(Naming, OneLabelledRunDoesNotClaimAProgramWithTheSameStartUp) {
    EXPECT_EQ(find_resemblance(loading, {{"simulation", "", &simulating}}).application(), std::nullopt);
    EXPECT_EQ(find_resemblance(simulating, {{"loader", "", &loading}}).application(), std::nullopt);
    EXPECT_EQ(find_resemblance(simulation({.steps = 90}), {{"simulation", "", &simulating}}).application(),
              "simulation");
}

TEST_F(Naming, TheLimitNarrowsBetweenApplicationsThatAreAlike) {
    const Signature twin = simulation({.steps = 300});
    const Resemblance result = find_resemblance(simulating, {{"one", "", &simulating}, {"twin", "", &twin}});
    EXPECT_EQ(result.application(), "one");
    EXPECT_GT(result.limit, 0);
    EXPECT_DOUBLE_EQ(result.limit, 2 * distance_between(simulating, twin) / 3);
}

TEST_F(Naming, ATraceWithoutCallsIsLikeNothing) {
    const Signature empty = signature_of(aggregate_of(TraceBuilder()));
    EXPECT_EQ(among_both(empty), std::nullopt);
    EXPECT_EQ(distance_between(empty, empty), 1);
}

} // namespace
} // namespace iosage::testing::resemblance_test
