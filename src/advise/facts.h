#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "advise/job_setup.h"
#include "base/expression.h"
#include "detect/finding.h"

namespace iosage::advise {

/// What a remedy may ask about some of a finding's files. docs/remedies.md lists the facts.
class Facts {
public:
    Facts(detect::JobView& job, const JobSetup& setup, const detect::Finding& finding, detect::FileList files);

    [[nodiscard]] std::optional<double> number(std::string_view name) const;
    /// The same, but for one number.
    [[nodiscard]] Facts scaled(std::string_view name, double factor) const;
    [[nodiscard]] bool is_scaled() const { return !scaled_.empty(); }
    /// "unknown" if the fact is not known.
    [[nodiscard]] std::string text(std::string_view name) const;

    /// The conditions are on `fact_variables()`.
    [[nodiscard]] bool all_hold(const std::vector<Expression>& conditions) const;
    /// Replaces each {fact} and {2*fact}. For a shell, text from the log is quoted.
    [[nodiscard]] std::string fill(std::string_view text, bool for_shell = false) const;
    /// What filling the text has to guess.
    [[nodiscard]] std::vector<std::string> guesses(std::string_view text) const;

    [[nodiscard]] const detect::JobView& job() const { return job_; }
    [[nodiscard]] const JobSetup& setup() const { return setup_; }
    [[nodiscard]] const detect::Finding& finding() const { return finding_; }
    [[nodiscard]] const detect::FileList& files() const { return files_; }
    [[nodiscard]] const detect::Behaviour& behaviour() const { return behaviour_; }
    /// The file that moved the most bytes; null without files.
    [[nodiscard]] const detect::FileUse* largest() const { return largest_; }
    /// The deepest folder that holds all the files. Empty if the log hides it, or it is a whole file system.
    [[nodiscard]] std::optional<std::string> folder() const;
    [[nodiscard]] const SiteFileSystem* site_file_system() const;

private:
    const detect::JobView& job_;
    const JobSetup& setup_;
    const detect::Finding& finding_;
    detect::FileList files_;
    detect::Behaviour behaviour_;
    const detect::FileUse* largest_ = nullptr;
    std::string_view scaled_;
    double factor_ = 1;
};

inline constexpr std::array<std::string_view, 10> text_facts{
    "file_system", "storage", "mpi", "folder", "file", "local_scratch", "target", "library", "cause", "chunk_shape"};

/// The text facts, and then the numbers.
Variables fact_variables();

} // namespace iosage::advise
