#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/job_setup.h"
#include "detect/finding.h"

namespace iosage::advise {

/// What a remedy may ask about some of a finding's files. docs/remedies.md lists the facts.
class Facts {
public:
    Facts(detect::JobView& job, const JobSetup& setup, const detect::Finding& finding, detect::FileList files);

    [[nodiscard]] std::optional<double> number(std::string_view name) const;
    /// "unknown" for what is.
    [[nodiscard]] std::string text(std::string_view name) const;

    /// Replaces each {fact} and {2*fact}. For a shell, text from the log is quoted.
    [[nodiscard]] std::string fill(std::string_view text, bool for_shell = false) const;
    /// What filling the text has to guess.
    [[nodiscard]] std::vector<std::string> guesses(std::string_view text) const;

    [[nodiscard]] const detect::JobView& job() const { return job_; }
    [[nodiscard]] const JobSetup& setup() const { return setup_; }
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
};

bool is_number_fact(std::string_view name);
bool is_text_fact(std::string_view name);
std::vector<std::string> fact_names();
/// The first {name} in a text that is not a fact.
std::optional<std::string> unknown_placeholder(std::string_view text);

} // namespace iosage::advise
