#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace iosage::tune {

/// A file that a run has written or removed.
struct Output {
    std::int64_t size = 0;
    std::uint64_t checksum = 0;
    bool is_text = false;
    /// It was there before the run.
    bool existed = false;
    bool is_removed = false;
    /// The size and the checksum are those of its data, whatever the layout.
    bool is_by_content = false;
    /// It existed, and holds the same data as before.
    bool has_old_content = false;
};

/// By their paths.
using Outputs = std::map<std::string, Output>;

/// Stands among them for what the run printed.
inline constexpr const char* standard_output_name = "-";

/// Learns from runs of the baseline which outputs repeat, and holds a candidate to that.
class ExpectedWork {
public:
    struct Difference {
        std::string file;
        std::string text;
        /// More runs of the baseline may yet show that it is chance.
        bool is_slight = false;
    };

    void add_baseline(Outputs outputs) { runs_.push_back(std::move(outputs)); }
    [[nodiscard]] std::size_t runs() const { return runs_.size(); }

    /// The first way in which a candidate falls short. New files are none: a change may stage an input or add hints.
    [[nodiscard]] std::optional<Difference> difference(const Outputs& candidate) const;
    /// A file that existed, that the baseline leaves alone, and that the candidate changes.
    [[nodiscard]] std::optional<Difference> damage(const Outputs& candidate) const;

    /// What a candidate is held to, in words.
    [[nodiscard]] std::vector<std::string> checks() const;

private:
    [[nodiscard]] bool is_in_every_run(const std::string& name) const;
    [[nodiscard]] bool repeats(const std::string& name) const;
    [[nodiscard]] std::optional<Difference> difference_in(const std::string& name, const Outputs& candidate) const;
    /// Those named after a time, a process or a job.
    [[nodiscard]] std::vector<Output> variously_named(const Outputs& run) const;
    [[nodiscard]] std::optional<Difference> difference_in_the_rest(const Outputs& candidate) const;

    std::vector<Outputs> runs_;
};

} // namespace iosage::tune
