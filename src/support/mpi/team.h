#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace iosage::mpi {

class Mpi;

/// The ranks that a launcher has started with one command. The first hands out tasks as the others become free, takes
/// their results, and works too.
class Team {
public:
    using Work = std::function<std::string(std::string_view task)>;

    /// Null if this process runs alone, or if the ranks differ in their `purpose`: each then has a job of its own.
    static std::unique_ptr<Team> join(const std::string& purpose);

    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    /// On the leader, this tells the other ranks to stop.
    ~Team();

    [[nodiscard]] bool is_leader() const { return rank_ == 0; }
    [[nodiscard]] std::size_t rank() const { return static_cast<std::size_t>(rank_); }
    [[nodiscard]] std::size_t size() const { return unanswered_.size(); }

    /// For the leader. `next` gives tasks until it is empty, and `take` gets the results in any order; both are called
    /// on this thread, and `work` on another. A rank holds up to `depth` tasks: more than one spares it the wait for
    /// the next. An Error in any rank's work is thrown here.
    void lead(const std::function<std::optional<std::string>()>& next, const Work& work,
              const std::function<void(std::string_view result)>& take, std::size_t depth);
    /// For the leader: has every rank do the same task at the same time, and returns the results by rank. An Error in
    /// any rank's work is thrown here, once all have finished.
    std::vector<std::string> ask_all(const std::string& task, const Work& work);
    /// For the others; it returns when they are dismissed.
    void serve(const Work& work);

private:
    explicit Team(std::unique_ptr<Mpi> mpi);
    bool agree_on(const std::string& purpose);

    std::unique_ptr<Mpi> mpi_;
    int rank_;
    /// By rank.
    std::vector<std::size_t> unanswered_;
    bool is_dismissed_ = false;
};

/// The threads for a rank that was not told how many to use: its share of the cores, where the scheduler says that.
unsigned threads_per_rank();

} // namespace iosage::mpi
