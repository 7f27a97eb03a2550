#include "forecast/call_forecaster.h"

#include <algorithm>
#include <numeric>

#include "forecast/run.h"

namespace iosage::forecast {
namespace {

/// More calls give better first weights, and delay the first forecast.
constexpr std::size_t calibration_calls = 4000;
constexpr std::size_t calibration_stretch = 500;
/// What a forecaster that joins a stream late remembers of it, and from how much of that it learns its weights.
constexpr std::size_t remembered_calls = 32'768;
constexpr std::size_t warm_up_calls = 400;
/// The updates that shape the weights: many in the calibration, and few in use, where they must follow a program's
/// phases.
constexpr float long_memory = 1000;
constexpr float short_memory = 100;

template <class Item> std::span<Item> tail(std::span<Item> items, std::size_t most) {
    return items.last(std::min(items.size(), most));
}

} // namespace

CallForecaster::CallForecaster(const CallModel& model)
    : history_(model.history), followers_(model), memory_(model.history, model.size()) {
    // The weights must be learned on calls that are not yet in the memory.
    std::vector<std::span<const Token>> held_back;
    for (std::size_t place = 0; place < model.pieces.size(); ++place) {
        const std::span piece = model.pieces[place];
        if (model.pieces.size() == 1) {
            remember(piece.first(piece.size() / 2));
            held_back.push_back(piece.subspan(piece.size() / 2));
        } else if ((model.pieces.size() - place) % 3 == 1) {
            held_back.push_back(piece);
        } else {
            remember(piece);
        }
    }
    calibrate(held_back, Learning::offline);
    calibrate(held_back, Learning::online);
    if (model.pieces.size() == 1) {
        memory_ = CallMemory(model.history, model.size());
        held_back = {model.pieces[0]};
    }
    for (const std::span<const Token> piece : held_back) {
        remember(piece);
    }
}

void CallForecaster::remember(std::span<const Token> piece) {
    for (const Token token : piece) {
        memory_.add(token);
    }
    memory_.end_piece();
}

void CallForecaster::calibrate(const std::vector<std::span<const Token>>& pieces, Learning learning) {
    std::vector<Stretch> whole;
    whole.reserve(pieces.size());
    for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
        whole.push_back({piece, 0, pieces[piece].size()});
    }
    MixtureWeights& mixture = mixture_[static_cast<std::size_t>(learning)];
    for (const Stretch& stretch : sample_stretches(std::move(whole), calibration_stretch, calibration_calls)) {
        const auto before = tail(pieces[stretch.stream].first(stretch.begin), remembered_calls);
        StreamForecaster stream(*this, learning, before.size() + stretch.size());
        stream.adjusts_weights_ = true;
        stream.mixture_.remember(long_memory);
        for (const Token token : before) {
            stream.past_.add(token);
        }
        for (const Token token : pieces[stretch.stream].subspan(stretch.begin, stretch.size())) {
            stream.observe(token);
        }
        mixture = stream.mixture_;
    }
    mixture.remember(short_memory);
}

StreamForecaster::StreamForecaster(const CallForecaster& trained, Learning learning, std::size_t expected_calls)
    : trained_(trained), learning_(learning), adjusts_weights_(learning == Learning::online),
      mixture_(trained.mixture_[static_cast<std::size_t>(learning)]),
      past_(trained.history_, std::min(expected_calls, learning == Learning::online ? 2 * remembered_calls : 0)),
      moments_(longest_horizon), highest_code_(static_cast<Code>(trained.followers_.shares(no_call, 1).size() - 1)) {}

const StreamForecaster::Moment& StreamForecaster::moment(std::size_t steps_ago) const {
    return moments_[(observed_ - 1 - steps_ago) % moments_.size()];
}

void StreamForecaster::catch_up(std::span<const TimedCall> calls, const Vocabulary& vocabulary) {
    const bool is_online = learning_ == Learning::online;
    calls = tail(calls, is_online ? remembered_calls : longest_history);
    const auto observed = tail(calls, is_online ? warm_up_calls : 0);
    for (const TimedCall& call : calls.first(calls.size() - observed.size())) {
        const Token token = vocabulary.token(call);
        highest_code_ = std::max(highest_code_, token.code);
        past_.add(token);
    }
    for (const TimedCall& call : observed) {
        observe(vocabulary.token(call));
    }
}

void StreamForecaster::observe(Token token) {
    if (adjusts_weights_) {
        learn(token.code);
    }
    highest_code_ = std::max(highest_code_, token.code);
    past_.add(token);
    Moment& now = moments_[observed_++ % moments_.size()];
    now.current = token.code;
    now.trained.find(trained_.memory_, past_);
    if (learning_ == Learning::online) {
        now.own.find(past_, past_);
    }
}

void StreamForecaster::learn(Code came) {
    for (const std::size_t step : MixtureWeights::step_limits) {
        if (step > observed_) {
            break;
        }
        const Moment& then = moment(step - 1);
        const auto shares = trained_.followers_.shares(then.current, step);
        mixture_.learn(step, then.trained.grade(), then.own.grade(),
                       {then.trained.support(step, came), then.own.support(step, came),
                        came < shares.size() ? shares[came] : 0, then.current == came ? 1.0F : 0.0F});
    }
}

Guess StreamForecaster::predict(std::size_t step) const {
    const Moment& now = moment(0);
    const PerPredictor& mixture = mixture_.weights(step, now.trained.grade(), now.own.grade());
    std::array<float, code_count> votes{};
    const auto shares = trained_.followers_.shares(now.current, step);
    std::ranges::transform(shares, votes.begin(), [&](float share) { return mixture.order_one * share; });
    votes[now.current] += mixture.repeat_last;
    now.trained.vote(step, mixture.trained, votes);
    now.own.vote(step, mixture.own, votes);

    const auto named = std::span(votes).subspan(1, std::min<std::size_t>(highest_code_, unseen_call - 1));
    const auto best = std::max_element(named.begin(), named.end());
    const float sum = std::accumulate(named.begin(), named.end(), votes[unseen_call]);
    return {static_cast<Code>(best - named.begin() + 1), sum > 0 ? *best / sum : 0};
}

} // namespace iosage::forecast
