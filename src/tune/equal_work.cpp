#include "tune/equal_work.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "base/text.h"
#include "base/units.h"
#include "core/file_family.h"

namespace iosage::tune {
namespace {

/// The sizes that the baseline's runs give one output.
class Sizes {
public:
    void add(std::int64_t size) {
        least_ = std::min(least_, size);
        most_ = std::max(most_, size);
    }

    /// How far a size lies outside them.
    [[nodiscard]] std::int64_t excess(std::int64_t size) const { return std::max({least_ - size, size - most_, 0L}); }
    [[nodiscard]] bool is_short(std::int64_t size) const { return size < least_; }
    [[nodiscard]] bool vary() const { return least_ != most_; }

    /// A few runs show only part of the range. A log also reports the run's own timings, which a change is meant
    /// to alter: fio's grows or shrinks with its block size by up to 400 bytes for each of its jobs.
    [[nodiscard]] std::int64_t slack(bool is_text) const {
        constexpr std::int64_t timing_bytes = 2048;
        return std::max({2 * (most_ - least_), most_ / 100, is_text ? std::min(timing_bytes, most_ / 3) : 0});
    }
    /// Even in a text of steady size, a shorter time has fewer digits.
    [[nodiscard]] std::int64_t slack_if_steady(bool is_text) const {
        constexpr std::int64_t digits = 32;
        return is_text ? std::min(digits, most_ / 3) : 0;
    }

    [[nodiscard]] std::string describe() const {
        return vary() ? fmt::format("{} to {}", format_count(least_), format_count(most_)) : format_count(least_);
    }

private:
    std::int64_t least_ = INT64_MAX;
    std::int64_t most_ = 0;
};

std::int64_t total_size(const std::vector<Output>& files) {
    return std::accumulate(files.begin(), files.end(), 0L,
                           [](auto sum, const Output& file) { return sum + file.size; });
}

std::set<std::pair<std::int64_t, std::uint64_t>> contents_of(const std::vector<Output>& files) {
    std::set<std::pair<std::int64_t, std::uint64_t>> contents;
    for (const Output& file : files) {
        contents.emplace(file.size, file.checksum);
    }
    return contents;
}

} // namespace

bool ExpectedWork::is_in_every_run(const std::string& name) const {
    return std::ranges::all_of(runs_, [&](const Outputs& run) { return run.contains(name); });
}

bool ExpectedWork::repeats(const std::string& name) const {
    const Output& first = runs_[0].at(name);
    return std::ranges::all_of(runs_, [&](const Outputs& run) {
        const Output& output = run.at(name);
        return output.size == first.size && output.checksum == first.checksum;
    });
}

std::optional<ExpectedWork::Difference> ExpectedWork::difference_in(const std::string& name,
                                                                    const Outputs& candidate) const {
    const Output& expected = runs_[0].at(name);
    const auto found = candidate.find(name);
    if (expected.is_removed) {
        return std::nullopt;
    }
    const std::string subject = name == standard_output_name ? "the standard output" : name;
    if (found == candidate.end() || found->second.is_removed) {
        return Difference{name, subject + " is not written"};
    }
    Sizes sizes;
    for (const Outputs& run : runs_) {
        sizes.add(run.at(name).size);
    }
    const Output& output = found->second;
    const std::int64_t excess = sizes.excess(output.size);
    const bool is_near = !repeats(name) && excess <= sizes.slack(expected.is_text);
    const bool is_within = is_near && (sizes.vary() || excess <= sizes.slack_if_steady(expected.is_text));
    if (excess > 0 && !is_within) {
        return Difference{name,
                          fmt::format("{} has {}{}, not {}", subject, format_count(output.size, "byte"),
                                      output.is_by_content ? " of data" : "", sizes.describe()),
                          is_near};
    }
    if (repeats(name) && output.checksum != expected.checksum) {
        return Difference{name, subject + (expected.is_by_content ? " has other content" : " has other bytes")};
    }
    return std::nullopt;
}

std::vector<Output> ExpectedWork::variously_named(const Outputs& run) const {
    std::vector<Output> files;
    for (const auto& [name, output] : run) {
        if (name != standard_output_name && !output.is_removed && !is_in_every_run(name)) {
            files.push_back(output);
        }
    }
    return files;
}

std::optional<ExpectedWork::Difference> ExpectedWork::difference_in_the_rest(const Outputs& candidate) const {
    const std::vector<Output> first = variously_named(runs_[0]);
    auto repeated = contents_of(first);
    Sizes sizes;
    for (const Outputs& run : runs_) {
        const std::vector<Output> files = variously_named(run);
        std::erase_if(repeated, [contents = contents_of(files)](const auto& one) { return !contents.contains(one); });
        sizes.add(total_size(files));
    }
    const std::vector<Output> files = variously_named(candidate);
    const std::int64_t size = total_size(files);
    const auto example = std::ranges::find_if(runs_[0], [&](const auto& file) { return !is_in_every_run(file.first); });
    const std::string name = example == runs_[0].end() ? "" : with_any_numbers(example->first);
    const std::string subject = fmt::format("the files whose names change from run to run, such as {},", name);
    if (sizes.is_short(size) && sizes.excess(size) > sizes.slack(std::ranges::any_of(first, &Output::is_text))) {
        return Difference{name,
                          fmt::format("{} have {}, not {}", subject, format_count(size, "byte"), sizes.describe())};
    }
    if (!std::ranges::includes(contents_of(files), repeated)) {
        return Difference{name, subject + " have other bytes"};
    }
    return std::nullopt;
}

std::optional<ExpectedWork::Difference> ExpectedWork::damage(const Outputs& candidate) const {
    for (const auto& [name, output] : candidate) {
        if (output.existed && !output.has_old_content &&
            std::ranges::none_of(runs_, [&name = name](const Outputs& run) { return run.contains(name); })) {
            return Difference{name, fmt::format("it {} {}, which the baseline leaves alone",
                                                output.is_removed ? "removes" : "writes to", name)};
        }
    }
    return std::nullopt;
}

std::optional<ExpectedWork::Difference> ExpectedWork::difference(const Outputs& candidate) const {
    if (auto found = damage(candidate)) {
        return found;
    }
    // A difference in a file is the easiest to understand, so it is reported first.
    std::optional<Difference> lesser;
    for (const auto& [name, output] : runs_.at(0)) {
        auto found = is_in_every_run(name) ? difference_in(name, candidate) : std::nullopt;
        if (found && !found->is_slight && name != standard_output_name) {
            return found;
        }
        lesser = lesser ? lesser : found;
    }
    const auto rest = difference_in_the_rest(candidate);
    return rest ? rest : lesser;
}

std::vector<std::string> ExpectedWork::checks() const {
    std::vector<std::string> same;
    std::vector<std::string> alike;
    std::vector<std::string> sized;
    std::string printed;
    for (const auto& [name, output] : runs_.at(0)) {
        const bool is_same = is_in_every_run(name) && repeats(name);
        if (name == standard_output_name) {
            printed = is_same ? "the standard output" : "the size of the standard output";
        } else if (!output.is_removed) {
            (!is_same ? sized : (output.is_by_content ? alike : same)).push_back(name);
        }
    }
    const auto list = [](const std::vector<std::string>& names) {
        return names.size() == 1 ? names[0]
                                 : fmt::format("{} and {}", names[0], format_count(names.size() - 1, "other file"));
    };
    std::vector<std::string> checks;
    if (!same.empty()) {
        checks.push_back("the bytes of " + list(same));
    }
    if (!alike.empty()) {
        checks.push_back("the content of " + list(alike));
    }
    if (!sized.empty()) {
        checks.push_back(fmt::format("the size of {}, whose bytes or names differ from run to run", list(sized)));
    }
    if (!printed.empty()) {
        checks.push_back(printed);
    }
    return checks;
}

} // namespace iosage::tune
