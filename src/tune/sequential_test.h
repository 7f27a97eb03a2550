#pragma once

#include "tune/speedup.h"

namespace iosage::tune {

/// A sign test that may end after any pair, and keeps its error rate. It looks first after the fewest pairs that can
/// decide, and again after each number of pairs at which one more loss can be forgiven.
class SequentialTest {
public:
    SequentialTest(std::size_t most_pairs, double confidence);

    /// At the look with index k, a side that has lost at most k of so many pairs has won.
    [[nodiscard]] const std::vector<std::size_t>& looks() const { return looks_; }
    /// The chance that it ever says "faster" of a change without effect; and likewise "slower".
    [[nodiscard]] double error_rate() const { return error_rate_; }

    /// Needs at least one pair. The interval has the ratios that no look so far has ruled out, so it holds wherever
    /// the pairs end.
    [[nodiscard]] Speedup estimate(std::span<const Pair> pairs) const;
    /// There is a verdict, or "faster" is out of reach.
    [[nodiscard]] bool has_ended(std::span<const Pair> pairs) const;

private:
    std::vector<std::size_t> looks_;
    double error_rate_ = 0;
};

enum class Screening { undecided, promising, useless };

inline constexpr std::size_t most_screening_pairs = 3;

/// Whether a change is worth confirming. It makes no claim, and so has no error rate to keep.
Screening screen(std::span<const Pair> pairs);

} // namespace iosage::tune
