#pragma once

#include <map>

#include "base/descriptor.h"
#include "tune/validation.h"

namespace iosage::tune {

/// The measurements of a `validate` or `tune`, on disk as they are made, so that it can resume.
/// docs/validate.md gives the format.
class Journal {
public:
    struct Start {
        std::string path;
        /// A digest of all that must be the same for earlier measurements to count.
        std::string experiment;
        /// Empty for that of the file, or else a random one.
        std::optional<std::uint64_t> seed;
        /// Discards earlier measurements.
        bool restart = false;
        /// Paths that may be the job's inputs. Those that the runs leave alone must stay as they are.
        std::vector<std::string> inputs{};
        /// A changed input discards earlier measurements, and is no error.
        bool is_disposable = false;
    };

    /// Throws, and leaves the file as it is, if that is something else, newer, or of another experiment.
    explicit Journal(const Start& start);

    [[nodiscard]] std::uint64_t seed() const { return seed_; }
    [[nodiscard]] std::size_t pair_count() const;
    [[nodiscard]] bool is_empty() const { return trials_.empty(); }

    [[nodiscard]] Measurements find(const std::string& trial) const;
    /// `measured` must extend what the journal has of that trial.
    void record(const std::string& trial, const Measurements& measured);

private:
    void read(const Start& start, std::string_view text);

    std::string path_;
    Descriptor file_;
    std::uint64_t seed_ = 0;
    /// Each path with its size and time.
    std::map<std::string, std::string> inputs_;
    std::map<std::string, Measurements> trials_;
};

} // namespace iosage::tune
