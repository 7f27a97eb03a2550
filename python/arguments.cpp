#include "python/arguments.h"

#include <fmt/format.h>

#include "base/option_values.h"

namespace iosage::python {

std::vector<std::string> Arguments::list(const std::string& name) const {
    return has(name) ? words.at(name) : std::vector<std::string>();
}

std::optional<std::string> Arguments::text(const std::string& name) const {
    const std::vector<std::string> given = list(name);
    if (given.size() > 1) {
        throw usage_error(fmt::format("{} takes one value, and {} were given", name, given.size()), "give one");
    }
    return given.empty() ? std::nullopt : std::optional(given[0]);
}

std::optional<std::int64_t> Arguments::integer(const std::string& name, std::int64_t lowest,
                                               std::int64_t highest) const {
    const auto given = text(name);
    return given ? std::optional(integer_option(name, *given, lowest, highest)) : std::nullopt;
}

Settings Arguments::settings() const {
    Settings given{.model = text("model"), .knowledge = text("knowledge"), .site = text("site")};
    if (const auto threshold = text("threshold")) {
        given.threshold = number_option("threshold", *threshold, 0, 1);
    }
    if (const auto threads = integer("threads", 0, most_threads)) {
        given.threads = static_cast<unsigned>(*threads);
    }
    return resolve_settings(given);
}

advise::DetectorKind Arguments::detector() const {
    const std::string name = text("detector").value_or("model");
    return static_cast<advise::DetectorKind>(choice_option("detector", name, advise::detector_kind_names));
}

formats::InputList Arguments::inputs() const {
    formats::InputList found = formats::expand_inputs(list("inputs"));
    if (found.paths.empty()) {
        throw Error(found.errors.at(0));
    }
    return found;
}

} // namespace iosage::python
