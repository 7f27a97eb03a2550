#pragma once

#include <optional>
#include <vector>

#include "detect/behaviour.h"
#include "detect/sampled/sampled_time.h"

namespace iosage::detect {

/// A set of files that is judged as one: the job's data files, or a family that matters by itself.
struct Scope {
    std::optional<std::size_t> family;
    Behaviour behaviour;
    std::vector<float> features;
};

/// All that a detector sees of a job.
struct Observation {
    /// The job first. Empty if the input holds no file records.
    std::vector<Scope> scopes;
    /// The paper's features, if they were asked for.
    std::vector<float> totals;
};

/// A job's files, families and time, and the means to measure any part of them.
class JobView {
public:
    /// Without `libraries`, it leaves out what samples show.
    explicit JobView(const Profile& profile, KnownStorage known = {}, const Libraries* libraries = nullptr);
    JobView(const JobView&) = delete;
    JobView& operator=(const JobView&) = delete;

    [[nodiscard]] const Profile& profile() const { return profile_; }
    [[nodiscard]] const Activity& activity() const { return activity_; }
    [[nodiscard]] const std::vector<Family>& families() const { return families_; }
    [[nodiscard]] const SampledTime& sampled() const { return sampled_; }
    /// Samples show all its time between the calls, in compiled code too.
    [[nodiscard]] bool is_sampled() const { return !sampled_.others.empty() && profile_.sampled_run->is_whole; }
    /// The slowest rank's time, each file counted once at its highest layer. The calls of its threads add up, so
    /// this is cut off at the run time.
    [[nodiscard]] double io_seconds() const { return io_seconds_; }
    /// The part of that which one file takes.
    [[nodiscard]] double paced_seconds(const FileUse& file) const;
    /// Of all its files.
    [[nodiscard]] const Behaviour& whole() const { return whole_; }

    [[nodiscard]] const FileSystems& file_systems() const;
    /// A layout or a DAOS record outranks the mount table, which a link can mislead.
    [[nodiscard]] FileSystem file_system_of(const FileUse& file) const;
    [[nodiscard]] const KnownStorage& known_storage() const { return known_; }

    /// They must outlive it.
    void set_learned_rates(std::span<const LearnedRate> rates) { known_.learned = rates; }
    /// Of all its data files.
    [[nodiscard]] const Behaviour& data() const { return data_; }

    Behaviour measure(const FileList& files);
    /// Measures data files as a part of the job.
    Scope scope_of(const FileList& files);
    Observation observe(bool with_totals);

private:
    [[nodiscard]] bool matters(const Family& family, double slowest_seconds, double active_ranks) const;
    bool matters(const Family& family);

    const Profile& profile_;
    KnownStorage known_;
    /// Most diagnoses never ask.
    mutable std::optional<FileSystems> file_systems_;
    Activity activity_;
    SampledTime sampled_;
    std::vector<Family> families_;
    BehaviourMeter meter_;
    /// The job, a family and a finding are often the same files.
    std::vector<std::pair<FileList, Behaviour>> measured_;
    Behaviour whole_;
    Behaviour data_;
    double io_seconds_ = 0;
};

} // namespace iosage::detect
