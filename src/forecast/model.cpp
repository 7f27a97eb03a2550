#include "forecast/model.h"

#include <fmt/format.h>

#include <charconv>

#include "base/hash.h"
#include "base/json_writer.h"
#include "base/limits.h"
#include "base/node.h"

namespace iosage::forecast {
namespace {

constexpr std::string_view format_name = "iosage-forecast-model";
constexpr std::string_view how_to_fix = "the model is damaged; copy or train it again";
constexpr std::size_t digits_per_call = 4;
constexpr std::int64_t largest_number = 2 * limits::longest_time;

/// Of the values, so that reformatting the JSON does no harm.
std::string checksum(const ForecastModel& model) {
    const auto& [calls, bursts] = model;
    std::uint64_t hash = mix(calls.names.size(), calls.history);
    for (const std::string& name : calls.names) {
        hash = mix(hash, hash_text(name));
    }
    for (const Piece& piece : calls.pieces) {
        hash = mix(hash, piece.size());
        for (const Token token : piece) {
            hash = mix(hash, token.code * code_count + token.traits);
        }
    }
    // JSON numbers are exact only as doubles.
    const auto add = [&](std::int64_t value) {
        hash = mix(hash, static_cast<std::uint64_t>(static_cast<double>(value)));
    };
    add(bursts.window);
    add(bursts.threshold.value_or(0));
    add(bursts.median_wait.value_or(0));
    for (const auto [previous, length, interval] : bursts.cycles) {
        add(previous);
        add(length);
        add(interval);
    }
    return fmt::format("{:016x}", hash);
}

void write_calls(JsonWriter& json, const CallModel& model) {
    json.begin_object().field("history", model.history).field("names", model.names).key("pieces").begin_array();
    for (const Piece& piece : model.pieces) {
        std::string digits;
        for (const Token token : piece) {
            fmt::format_to(std::back_inserter(digits), "{:02x}{:02x}", token.code, token.traits);
        }
        json.value(digits);
    }
    json.end_array().end_object();
}

void write_bursts(JsonWriter& json, const BurstModel& model) {
    json.begin_object().field("window_nanoseconds", model.window).field("threshold", model.threshold);
    json.field("threshold_is_automatic", model.is_threshold_automatic).field("training_bursts", model.training_bursts);
    json.field("median_wait", model.median_wait).field("period", model.period).key("cycles").begin_array();
    for (const Cycle& cycle : model.cycles) {
        json.value(std::vector{cycle.previous, cycle.length, cycle.interval});
    }
    json.end_array().end_object();
}

Piece read_piece(const Node& node, std::size_t names) {
    const std::string& digits = node.text();
    Piece piece;
    for (std::size_t start = 0; start < digits.size(); start += digits_per_call) {
        const char* const first = digits.data() + start;
        unsigned value = 0;
        const char* const end =
            std::from_chars(first, first + std::min(digits_per_call, digits.size() - start), value, 16).ptr;
        const Token token{static_cast<Code>(value / code_count), static_cast<std::uint8_t>(value % code_count)};
        if (static_cast<std::size_t>(end - first) != digits_per_call || token.code == no_call ||
            (token.code > names && token.code != unseen_call)) {
            throw node.error(fmt::format("call {} of a piece is none of the model's", piece.size() + 1), how_to_fix);
        }
        piece.push_back(token);
    }
    return piece;
}

const std::vector<Node>& items_of(const Node& list, std::size_t fewest, std::size_t most) {
    if (list.items().size() < fewest || list.items().size() > most) {
        throw list.error(fmt::format("the list has {} items, and needs {} to {}", list.items().size(), fewest, most),
                         how_to_fix);
    }
    return list.items();
}

CallModel read_calls(const Node& node) {
    CallModel model{{}, static_cast<std::size_t>(node.at("history").integer(1, longest_history)), {}};
    for (const Node& name : items_of(node.at("names"), 1, limits::forecast_names)) {
        model.names.push_back(name.text());
    }
    for (const Node& piece : items_of(node.at("pieces"), 1, limits::forecast_pieces)) {
        model.pieces.push_back(read_piece(piece, model.names.size()));
    }
    if (model.size() > limits::forecast_calls) {
        throw node.error(fmt::format("a model holds at most {} calls", limits::forecast_calls), how_to_fix);
    }
    return model;
}

std::optional<std::int64_t> positive_or_null(const Node& node) {
    return node.type() == Node::Type::null ? std::nullopt : std::optional(node.integer(1, largest_number));
}

BurstModel read_bursts(const Node& node) {
    BurstModel model{node.at("window_nanoseconds").integer(1, largest_number), positive_or_null(node.at("threshold")),
                     node.at("threshold_is_automatic").flag(),
                     static_cast<std::size_t>(node.at("training_bursts").integer(0, largest_number)),
                     positive_or_null(node.at("median_wait"))};
    if (const Node& period = node.at("period"); period.type() != Node::Type::null) {
        model.period = period.number(1, static_cast<double>(largest_number));
    }
    for (const Node& cycle : items_of(node.at("cycles"), 0, limits::forecast_cycles)) {
        const std::vector<Node>& numbers = items_of(cycle, 3, 3);
        model.cycles.push_back({numbers[0].integer(0, largest_number), numbers[1].integer(0, largest_number),
                                numbers[2].integer(1, largest_number)});
    }
    return model;
}

} // namespace

std::string model_to_json(const ForecastModel& model) {
    std::string text;
    JsonWriter json(text);
    json.begin_object().field("format", format_name).field("format_version", model_format_version);
    write_calls(json.field("checksum", checksum(model)).key("calls"), model.calls);
    write_bursts(json.key("bursts"), model.bursts);
    json.end_object();
    return text + '\n';
}

ForecastModel model_from_json(std::string_view text, const std::string& source) {
    const Node root = parse_json(text, source);
    if (root.type() != Node::Type::table || root.text_or("format", "") != format_name) {
        throw Error(ErrorKind::foreign, source, "not a forecast model",
                    "make one with: iosage forecast train RUNS -o FILE");
    }
    const std::int64_t version = root.at("format_version").integer(1, INT32_MAX);
    if (version > model_format_version) {
        throw Error(ErrorKind::unsupported, source,
                    fmt::format("the forecast model has format version {}, and this IOSage reads up to {}", version,
                                model_format_version),
                    "update IOSage, or train the model again with this one");
    }
    ForecastModel model{read_calls(root.at("calls")), read_bursts(root.at("bursts"))};
    if (const std::string actual = checksum(model); root.at("checksum").text() != actual) {
        throw Error(ErrorKind::invalid, source, "the content does not match its checksum, but has " + actual,
                    how_to_fix);
    }
    return model;
}

} // namespace iosage::forecast
