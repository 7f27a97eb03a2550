#pragma once

#include <span>
#include <string_view>

#include "forecast/run.h"

namespace iosage::forecast {

/// A longer history tells more moments apart, and makes each comparison slower.
inline constexpr std::size_t longest_history = 256;
inline constexpr std::size_t longest_horizon = 100;

/// A call's number in a Vocabulary.
using Code = std::uint8_t;
inline constexpr std::size_t code_count = 256;
/// Before a stream's start, and after its end.
inline constexpr Code no_call = 0;
/// Stands for all names that have no code of their own. It is never predicted.
inline constexpr Code unseen_call = 255;

struct Token {
    Code code = no_call;
    std::uint8_t traits = 0;

    bool operator==(const Token&) const = default;
};

/// Calls that followed each other in one process.
using Piece = std::vector<Token>;

/// Forecasts are made by analogy, so a model is what it remembers of its training runs.
struct CallModel {
    /// The names of the codes from 1 on, the most frequent first.
    std::vector<std::string> names;
    /// So many calls, the current one included, are compared.
    std::size_t history = longest_history;
    std::vector<Piece> pieces;

    [[nodiscard]] std::size_t size() const;
};

/// Each run gets an equal share of the room, and fills it with pieces from all over its length.
CallModel fit_calls(const Runs& runs, std::size_t history);

/// A model's codes for the calls of a run. New names get the spare codes, so that they can be learned on the way.
class Vocabulary {
public:
    Vocabulary(std::vector<std::string> model_names, const Run& run);

    [[nodiscard]] Token token(const TimedCall& call) const { return {codes_[call.name], call.traits}; }
    [[nodiscard]] std::string_view name(Code code) const;

private:
    std::vector<std::string> names_;
    std::vector<Code> codes_;
};

/// The most frequent training call.
inline constexpr Code most_frequent_call = 1;

/// How often each call came so many steps after each other in training.
class FollowerTable {
public:
    explicit FollowerTable(const CallModel& model);

    /// The share of each of the model's codes, from 0. After an unknown call, their shares among all calls.
    [[nodiscard]] std::span<const float> shares(Code current, std::size_t step) const;
    /// The "order 1" baseline.
    [[nodiscard]] Code likeliest(Code current, std::size_t step) const;

private:
    [[nodiscard]] std::size_t row_of(Code current, std::size_t step) const;

    std::size_t width_;
    std::vector<float> shares_;
};

} // namespace iosage::forecast
