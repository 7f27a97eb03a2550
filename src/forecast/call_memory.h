#pragma once

#include <array>

#include "forecast/call_model.h"

namespace iosage::forecast {

/// How much the calls before two places differ. Both are 0 for equal histories.
struct Distance {
    /// Mostly by the last few calls.
    float near = 0;
    /// By the whole history.
    float far = 0;
};

/// Calls in their order, indexed by what led up to each.
class CallMemory {
public:
    static constexpr std::size_t context_count = 14;
    /// The hashes of a place's contexts: its last calls, of several lengths.
    using Contexts = std::array<std::uint32_t, context_count>;

    CallMemory(std::size_t history, std::size_t expected_calls);

    /// The call before it can then be found, as something is known to follow it.
    void add(Token token);
    /// Ends a piece: its last call has no future, and the next has no past.
    void end_piece();

    /// The place of the newest call.
    [[nodiscard]] std::size_t last() const { return codes_.size() - 1; }
    [[nodiscard]] Code code(std::size_t place) const { return codes_[place]; }
    [[nodiscard]] const Contexts& last_contexts() const { return contexts_; }

    /// The newest few places that share each of the contexts, without repeats.
    void find(const Contexts& contexts, std::vector<std::uint32_t>& places) const;
    /// Between a place here, and the newest of `other`.
    [[nodiscard]] Distance distance(std::size_t place, const CallMemory& other) const;

private:
    void append(Token token);
    void hash_contexts();
    [[nodiscard]] std::size_t slot(std::size_t context, std::uint32_t hash) const;

    static constexpr std::size_t near_length = 32;

    std::size_t history_;
    std::size_t slots_;
    std::array<std::uint8_t, near_length> near_weights_{};
    std::array<std::uint8_t, longest_history> far_weights_{};
    std::vector<Code> codes_;
    std::vector<std::uint8_t> traits_;
    /// Polynomial hashes of all up to a place, of the codes alone and with their traits, for the last places.
    std::array<std::array<std::uint64_t, 2>, 2 * longest_history> sums_{};
    /// The lengths of the last runs of equal calls, the current one first.
    std::array<std::size_t, 3> runs_{};
    Contexts contexts_{};
    Contexts contexts_before_{};
    /// Hash chains, as compressors keep them: the newest place of each slot, and for each place the one before.
    std::vector<std::uint32_t> newest_;
    std::vector<std::array<std::uint32_t, context_count>> earlier_;
};

} // namespace iosage::forecast
