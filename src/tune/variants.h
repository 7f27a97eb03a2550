#pragma once

#include <set>

#include "tune/build_command.h"
#include "tune/job_runner.h"

namespace iosage::tune {

/// Makes the two sides of a comparison from two states of the job files, and builds them where sources differ.
class VariantMaker {
public:
    VariantMaker(const Variant& job, const advise::JobFolder& original, process::FolderCopy& copy, JobRunner& runner,
                 std::function<void(const std::string&)> tell)
        : job_(job), original_(original), copy_(copy), runner_(runner), tell_(std::move(tell)) {}

    /// A job that reads a source compiles it itself.
    void note_files_read(const Profile& profile);

    /// Why that state cannot be built; empty if it can, or needs no build.
    [[nodiscard]] std::string obstacle_to(const advise::JobFolder& changed) const;

    struct Result {
        Variant variant;
        /// Of the build, which failed if the first is not empty.
        std::string fault{};
        std::string output{};
    };
    /// The sources that `other` changes are compiled too, so that both sides come from the same command.
    Result make(const advise::JobFolder& folder, const advise::JobFolder& other, std::string description);

private:
    [[nodiscard]] std::vector<std::size_t> sources_to_build(const advise::JobFolder& one,
                                                            const advise::JobFolder& other) const;

    const Variant& job_;
    const advise::JobFolder& original_;
    process::FolderCopy& copy_;
    JobRunner& runner_;
    std::function<void(const std::string&)> tell_;
    std::set<std::string> read_;
    /// By the texts of the sources. Only the last few are kept, as they hold whole programs.
    std::vector<std::pair<process::Overlay, JobRunner::Build>> builds_;
};

} // namespace iosage::tune
