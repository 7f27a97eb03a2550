#pragma once

#include "forecast/call_model.h"
#include "forecast/mixture_weights.h"

namespace iosage::forecast {

struct Guess {
    Code code = no_call;
    /// Its part of the vote.
    float share = 0;
};

/// A model made ready for use: indexed, and with weights from a calibration on a part of it.
class CallForecaster {
public:
    explicit CallForecaster(const CallModel& model);

    [[nodiscard]] const FollowerTable& followers() const { return followers_; }

private:
    friend class StreamForecaster;

    void remember(std::span<const Token> piece);
    void calibrate(const std::vector<std::span<const Token>>& pieces, Learning learning);

    std::size_t history_;
    FollowerTable followers_;
    CallMemory memory_;
    /// By Learning.
    std::array<MixtureWeights, 2> mixture_{MixtureWeights(false), MixtureWeights(true)};
};

/// Follows one process call by call. It is never shown a call before it has predicted it.
class StreamForecaster {
public:
    /// `trained` must outlive it.
    StreamForecaster(const CallForecaster& trained, Learning learning, std::size_t expected_calls);
    StreamForecaster(const StreamForecaster&) = delete;
    StreamForecaster& operator=(const StreamForecaster&) = delete;
    ~StreamForecaster() = default;

    /// Takes the next call, learns from it if online, and looks for analogues of the new present.
    void observe(Token token);
    /// Takes in the calls before one is first observed. It learns from the last of them, and only remembers or
    /// drops earlier ones, so its cost is bounded.
    void catch_up(std::span<const TimedCall> calls, const Vocabulary& vocabulary);
    /// The call so many steps after the one last observed, from 1 to `longest_horizon`.
    [[nodiscard]] Guess predict(std::size_t step) const;

private:
    friend class CallForecaster;

    struct Moment {
        Code current = no_call;
        Analogues trained;
        Analogues own;
    };

    void learn(Code came);
    [[nodiscard]] const Moment& moment(std::size_t steps_ago) const;

    const CallForecaster& trained_;
    Learning learning_;
    bool adjusts_weights_;
    MixtureWeights mixture_;
    CallMemory past_;
    /// The last moments, which wait for their outcomes.
    std::vector<Moment> moments_;
    std::size_t observed_ = 0;
    Code highest_code_;
};

} // namespace iosage::forecast
