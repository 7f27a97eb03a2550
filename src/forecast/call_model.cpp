#include "forecast/call_model.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/limits.h"

namespace iosage::forecast {
namespace {

/// Long beside the history and the horizon, yet short enough to sample all parts of a run.
constexpr std::size_t piece_length = 4096;

std::vector<std::string> names_by_frequency(const Runs& runs) {
    std::map<std::string, std::size_t> counts;
    for (const Run* run : runs) {
        std::vector<std::size_t> own(run->names.size());
        for (const CallStream& stream : run->streams) {
            for (const TimedCall& call : stream.calls) {
                ++own[call.name];
            }
        }
        for (std::size_t name = 0; name < own.size(); ++name) {
            counts[run->names[name]] += own[name];
        }
    }
    std::vector<std::string> names;
    for (const auto& [name, count] : counts) {
        if (count > 0) {
            names.push_back(name);
        }
    }
    std::ranges::stable_sort(names, std::greater(), [&](const std::string& name) { return counts.at(name); });
    names.resize(std::min(names.size(), limits::forecast_names));
    return names;
}

/// The most calls that a run may keep. What short runs leave over goes to the long ones.
std::size_t share_of_room(const Runs& runs) {
    std::vector<std::size_t> sizes;
    for (const Run* run : runs) {
        sizes.push_back(run->size());
    }
    std::sort(sizes.begin(), sizes.end());
    std::size_t room = limits::forecast_calls;
    for (std::size_t place = 0; place < sizes.size(); ++place) {
        const std::size_t share = room / (sizes.size() - place);
        if (sizes[place] > share) {
            return share;
        }
        room -= sizes[place];
    }
    return limits::forecast_calls;
}

void keep_pieces(CallModel& model, const Run& run, std::size_t most_calls, std::size_t most_own_pieces) {
    std::vector<Stretch> streams;
    streams.reserve(run.streams.size());
    for (std::size_t stream = 0; stream < run.streams.size(); ++stream) {
        streams.push_back({stream, 0, run.streams[stream].calls.size()});
    }
    std::vector<Stretch> kept = sample_stretches(std::move(streams), piece_length, most_calls);
    if (kept.size() > most_own_pieces) {
        // A crowd of short-lived helpers must not push out the processes that make the calls.
        std::ranges::stable_sort(kept, std::greater(), &Stretch::size);
        const auto rest = kept.begin() + static_cast<std::ptrdiff_t>(most_own_pieces / 2);
        const auto others = spread(std::vector(rest, kept.end()), most_own_pieces - most_own_pieces / 2);
        kept.erase(rest, kept.end());
        kept.insert(kept.end(), others.begin(), others.end());
    }
    const Vocabulary vocabulary(model.names, run);
    for (const Stretch& stretch : kept) {
        Piece& piece = model.pieces.emplace_back();
        for (const TimedCall& call :
             std::span(run.streams[stretch.stream].calls).subspan(stretch.begin, stretch.size())) {
            const Token token = vocabulary.token(call);
            piece.push_back({token.code > model.names.size() ? unseen_call : token.code, token.traits});
        }
    }
}

} // namespace

std::size_t CallModel::size() const {
    std::size_t sum = 0;
    for (const Piece& piece : pieces) {
        sum += piece.size();
    }
    return sum;
}

CallModel fit_calls(const Runs& runs, std::size_t history) {
    const Runs chosen = spread(runs, limits::forecast_pieces);
    CallModel model{names_by_frequency(chosen), history, {}};
    const std::size_t share = share_of_room(chosen);
    for (const Run* run : chosen) {
        keep_pieces(model, *run, share, limits::forecast_pieces / chosen.size());
    }
    return model;
}

Vocabulary::Vocabulary(std::vector<std::string> model_names, const Run& run) : names_(std::move(model_names)) {
    for (const std::string& name : run.names) {
        const auto place = static_cast<std::size_t>(std::find(names_.begin(), names_.end(), name) - names_.begin());
        codes_.push_back(static_cast<Code>(place + 1));
        if (place == names_.size() && codes_.back() != unseen_call) {
            names_.push_back(name);
        }
    }
}

std::string_view Vocabulary::name(Code code) const {
    return code == no_call || code > names_.size() ? "(unseen)" : std::string_view(names_[code - 1U]);
}

FollowerTable::FollowerTable(const CallModel& model)
    : width_(model.names.size() + 1), shares_(width_ * longest_horizon * width_) {
    std::vector<float> overall(width_);
    for (const Piece& piece : model.pieces) {
        for (std::size_t place = 0; place < piece.size(); ++place) {
            const Code later = piece[place].code;
            if (later == unseen_call) {
                continue;
            }
            ++overall[later];
            for (std::size_t step = 1; step <= std::min(place, longest_horizon); ++step) {
                ++shares_[row_of(piece[place - step].code, step) + later];
            }
        }
    }
    for (std::size_t start = 0; start < shares_.size(); start += width_) {
        const std::span row = std::span(shares_).subspan(start, width_);
        if (*std::max_element(row.begin(), row.end()) == 0) {
            std::copy(overall.begin(), overall.end(), row.begin());
        }
        const float sum = std::max(std::accumulate(row.begin(), row.end(), 0.0F), 1.0F);
        for (float& share : row) {
            share /= sum;
        }
    }
}

std::size_t FollowerTable::row_of(Code current, std::size_t step) const {
    return ((current < width_ ? current : no_call) * longest_horizon + step - 1) * width_;
}

std::span<const float> FollowerTable::shares(Code current, std::size_t step) const {
    return std::span(shares_).subspan(row_of(current, step), width_);
}

Code FollowerTable::likeliest(Code current, std::size_t step) const {
    const auto row = shares(current, step);
    return static_cast<Code>(std::max_element(row.begin(), row.end()) - row.begin());
}

} // namespace iosage::forecast
