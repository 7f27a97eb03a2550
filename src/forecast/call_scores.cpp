#include "forecast/call_scores.h"

#include <algorithm>
#include <numeric>

#include "base/hash.h"
#include "base/parallel.h"
#include "base/statistics.h"
#include "forecast/call_forecaster.h"
#include "forecast/run.h"
#include "support/ml/confusion.h"

namespace iosage::forecast {
namespace {

/// A sample: more rows make the scores steadier, and the evaluation slower.
constexpr std::size_t most_scored_rows = 50'000;
constexpr std::size_t scored_stretch = 1'250;
constexpr std::size_t sequence_length = 100;
constexpr std::array<std::size_t, 8> swept_histories{1, 2, 5, 10, 25, 50, 75, 100};

/// The answers at one step.
class Tally {
public:
    using Answers = std::array<Code, call_method_names.size()>;

    explicit Tally(std::size_t step) : step_(step) {}

    [[nodiscard]] std::size_t step() const { return step_; }
    [[nodiscard]] std::size_t rows_of(Code code) const { return truths_[code]; }

    void count(Code current, Code truth, const Answers& answers) {
        ++rows_;
        ++truths_[truth];
        const bool is_change = truth != current || truth == unseen_call;
        changes_ += is_change ? 1 : 0;
        for (std::size_t method = 0; method < answers.size(); ++method) {
            Method& own = methods_[method];
            if (answers[method] == truth && truth != unseen_call) {
                ++own.classes[truth].hits;
                own.hits_on_changes += is_change ? 1 : 0;
            } else {
                ++own.classes[truth].misses;
                ++own.classes[answers[method]].false_alarms;
            }
        }
    }

    [[nodiscard]] StepScores scores() const {
        StepScores scores{step_, rows_, changes_, {}};
        for (std::size_t method = 0; method < methods_.size() && rows_ > 0; ++method) {
            scores.methods[method] = score(methods_[method]);
        }
        return scores;
    }

private:
    struct Method {
        std::array<ml::Confusion, code_count> classes;
        double hits_on_changes = 0;
    };

    [[nodiscard]] CallScore score(const Method& method) const {
        double classes = 0;
        double hits = 0;
        double precision = 0;
        double recall = 0;
        double f1 = 0;
        for (const ml::Confusion& own : method.classes) {
            classes += own.hits + own.misses + own.false_alarms > 0 ? 1 : 0;
            hits += own.hits;
            precision += own.precision().value_or(0);
            recall += own.recall().value_or(0);
            f1 += own.f1().value_or(0);
        }
        return {hits / static_cast<double>(rows_), precision / classes, recall / classes, f1 / classes,
                ratio(method.hits_on_changes, static_cast<double>(changes_))};
    }

    std::size_t step_;
    std::size_t rows_ = 0;
    std::size_t changes_ = 0;
    std::array<std::size_t, code_count> truths_{};
    std::array<Method, call_method_names.size()> methods_;
};

std::vector<Stretch> all_rows(const Run& test) {
    std::vector<Stretch> rows;
    for (std::size_t index = 0; index < test.streams.size(); ++index) {
        if (const CallStream& stream = test.streams[index]; stream.unscored + 1 < stream.calls.size()) {
            rows.push_back({index, stream.unscored, stream.calls.size() - 1});
        }
    }
    return rows;
}

std::vector<Stretch> scored_rows(const Run& test) {
    return sample_stretches(all_rows(test), scored_stretch, most_scored_rows);
}

/// `steps` are in rising order. Each stretch starts afresh, so no process learns from the future of another.
std::vector<Tally> tally(const CallModel& model, const Run& test, std::span<const std::size_t> steps) {
    std::vector<Tally> tallies(steps.begin(), steps.end());
    const CallForecaster forecaster(model);
    const Vocabulary vocabulary(model.names, test);
    for (const Stretch& stretch : scored_rows(test)) {
        const std::span calls = test.streams[stretch.stream].calls;
        StreamForecaster online(forecaster, Learning::online, stretch.end);
        StreamForecaster offline(forecaster, Learning::offline, stretch.end);
        online.catch_up(calls.first(stretch.begin), vocabulary);
        offline.catch_up(calls.first(stretch.begin), vocabulary);
        for (std::size_t row = stretch.begin; row < stretch.end; ++row) {
            const Token current = vocabulary.token(calls[row]);
            online.observe(current);
            offline.observe(current);
            for (Tally& own : tallies) {
                const std::size_t step = own.step();
                if (row + step >= calls.size()) {
                    break;
                }
                own.count(current.code, vocabulary.token(calls[row + step]).code,
                          {online.predict(step).code, offline.predict(step).code, most_frequent_call, current.code,
                           forecaster.followers().likeliest(current.code, step)});
            }
        }
    }
    return tallies;
}

std::vector<StepScores> scores_of(const std::vector<Tally>& tallies) {
    std::vector<StepScores> scores(tallies.size());
    std::ranges::transform(tallies, scores.begin(), &Tally::scores);
    return scores;
}

template <class CodeAt> std::uint64_t hash_sequence(std::size_t start, CodeAt code_at) {
    std::uint64_t hash = 0;
    for (std::size_t place = start; place < start + sequence_length; ++place) {
        hash = mix(hash, code_at(place));
    }
    return hash;
}

std::optional<double> share_of_new_sequences(const CallModel& model, const Run& test, const Vocabulary& vocabulary) {
    std::vector<std::uint64_t> known;
    for (const Piece& piece : model.pieces) {
        for (std::size_t start = 0; start + sequence_length <= piece.size(); ++start) {
            known.push_back(hash_sequence(start, [&](std::size_t place) { return piece[place].code; }));
        }
    }
    std::sort(known.begin(), known.end());
    double all = 0;
    double fresh = 0;
    for (const Stretch& stretch : scored_rows(test)) {
        const auto& calls = test.streams[stretch.stream].calls;
        for (std::size_t start = stretch.begin; start < stretch.end && start + sequence_length <= calls.size();
             ++start) {
            const auto hash =
                hash_sequence(start, [&](std::size_t place) { return vocabulary.token(calls[place]).code; });
            ++all;
            fresh += std::ranges::binary_search(known, hash) ? 0 : 1;
        }
    }
    return ratio(fresh, all);
}

std::optional<std::size_t> least_history(const std::vector<HistoryScores>& tried, std::size_t horizon) {
    const auto accuracy = [&](const HistoryScores& own) { return own.steps[horizon].of(CallMethod::online).accuracy; };
    double best = 0;
    for (const HistoryScores& own : tried) {
        best = std::max(best, accuracy(own).value_or(0));
    }
    const auto found = std::ranges::find_if(
        tried, [&](const HistoryScores& own) { return accuracy(own) >= best - history_tolerance; });
    return found == tried.end() ? std::nullopt : std::optional(found->history);
}

} // namespace

CallScores score_calls(const CallModel& model, const Run& test) {
    std::array<std::size_t, longest_horizon> steps{};
    std::iota(steps.begin(), steps.end(), 1);
    const std::vector<Tally> tallies = tally(model, test, steps);
    const Vocabulary vocabulary(model.names, test);
    CallScores scores{model.history, 0, scores_of(tallies), {}, share_of_new_sequences(model, test, vocabulary)};
    for (const Stretch& stretch : all_rows(test)) {
        scores.available_rows += stretch.size();
    }
    for (std::size_t number = 1; number < code_count; ++number) {
        const auto code = static_cast<Code>(number);
        if (const std::size_t rows = tallies[0].rows_of(code); rows > 0) {
            scores.classes.push_back({std::string(vocabulary.name(code)), rows, number <= model.names.size()});
        }
    }
    std::ranges::stable_sort(scores.classes, std::greater(), &ClassCount::rows);
    return scores;
}

HistorySweep sweep_history(const CallModel& model, const Run& test, unsigned threads) {
    std::vector<std::size_t> histories(swept_histories.begin(),
                                       std::lower_bound(swept_histories.begin(), swept_histories.end(), model.history));
    histories.push_back(model.history);
    HistorySweep sweep;
    run_in_order(histories.size(), threads, [&](std::size_t index) -> Completion {
        const CallModel shorter{model.names, histories[index], model.pieces};
        return [&sweep, scores = HistoryScores{shorter.history, scores_of(tally(shorter, test, horizons))}] {
            sweep.tried.push_back(scores);
        };
    });
    for (std::size_t horizon = 0; horizon < horizons.size(); ++horizon) {
        sweep.enough[horizon] = least_history(sweep.tried, horizon);
    }
    return sweep;
}

} // namespace iosage::forecast
