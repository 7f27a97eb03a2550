#include "train/parameter_grid.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"

namespace iosage::train {
namespace {

std::string with_usual_values(const std::string& request) {
    if (request == "threshold") {
        return "threshold=0.1,0.2,0.3,0.4,0.5,0.6,0.7,0.8,0.9";
    }
    return request == "weak_weight" ? "weak_weight=0,0.001,0.01,0.1,1,10" : request;
}

double parse_threshold(std::string_view text) {
    const auto value = parse_real(text);
    if (!value || !(*value >= 0) || *value > 1) {
        throw usage_error(fmt::format("\"{}\" is no threshold", text), "use numbers from 0 to 1");
    }
    return *value;
}

} // namespace

std::pair<std::string, std::string> split_assignment(const std::string& assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) {
        throw usage_error(fmt::format("\"{}\" has no value", assignment), "write NAME=VALUE, as in max_depth=4");
    }
    return {assignment.substr(0, equals), assignment.substr(equals + 1)};
}

Sweep parse_sweep(const std::vector<std::string>& requests) {
    Sweep sweep;
    for (const std::string& request : requests) {
        const auto [name, list] = split_assignment(with_usual_values(request));
        if (name == "threshold") {
            for (const std::string_view value : split(list, ',')) {
                sweep.thresholds.push_back(parse_threshold(value));
            }
            continue;
        }
        std::vector<Combination> longer;
        for (const Combination& combination : sweep.combinations) {
            for (const std::string_view value : split(list, ',')) {
                longer.emplace_back(combination).emplace_back(name, trim(value));
            }
        }
        sweep.combinations = std::move(longer);
    }
    return sweep;
}

} // namespace iosage::train
