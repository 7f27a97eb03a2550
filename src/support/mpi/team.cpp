#include "support/mpi/team.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <numeric>
#include <thread>

#include "base/environment.h"
#include "base/error.h"
#include "base/text.h"
#include "support/mpi/mpi.h"

namespace iosage::mpi {
namespace {

/// A message's last byte. An empty message tells a rank to stop.
constexpr char content_mark = '.';
constexpr char failure_mark = '!';

std::string failure(const Error& error) {
    return fmt::format("{1}{0}{2}{0}{3}{0}{4}{5}", '\0', static_cast<int>(error.kind()), error.subject(), error.cause(),
                       error.help(), failure_mark);
}

std::string answer_to(std::string_view task, const Team::Work& work) {
    try {
        return work(task.substr(0, task.size() - 1)) + content_mark;
    } catch (const Error& error) {
        return failure(error);
    } catch (const std::exception& error) {
        return failure({ErrorKind::limit, "a rank", error.what(), "give each rank more memory"});
    }
}

std::string_view content_of(std::string_view answer) {
    const std::string_view content = answer.substr(0, answer.size() - 1);
    if (answer.back() == failure_mark) {
        const std::vector<std::string_view> parts = split(content, '\0');
        throw Error(static_cast<ErrorKind>(parse_integer(parts.at(0)).value_or(0)), parts.at(1), parts.at(2),
                    parts.at(3));
    }
    return content;
}

/// The leader's own share of the work, on a thread of its own so that the others never wait for it.
class OwnWorker {
public:
    explicit OwnWorker(const Team::Work& work)
        : thread_([this, &work](const std::stop_token& stop) { run(work, stop); }) {}

    void give(std::string task) {
        const std::scoped_lock lock(mutex_);
        tasks_.push_back(std::move(task));
        changed_.notify_all();
    }

    std::optional<std::string> answer_within(std::chrono::microseconds time) {
        std::unique_lock lock(mutex_);
        if (!changed_.wait_for(lock, time, [&] { return !answers_.empty(); })) {
            return std::nullopt;
        }
        std::string answer = std::move(answers_.front());
        answers_.pop_front();
        return answer;
    }

private:
    void run(const Team::Work& work, const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (changed_.wait(lock, stop, [&] { return !tasks_.empty(); }) && !stop.stop_requested()) {
            const std::string task = std::move(tasks_.front());
            tasks_.pop_front();
            lock.unlock();
            std::string answer = answer_to(task, work);
            lock.lock();
            answers_.push_back(std::move(answer));
            changed_.notify_all();
        }
    }

    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::deque<std::string> tasks_;
    std::deque<std::string> answers_;
    std::jthread thread_;
};

} // namespace

Team::Team(std::unique_ptr<Mpi> mpi)
    : mpi_(std::move(mpi)), rank_(mpi_->rank()), unanswered_(static_cast<std::size_t>(mpi_->size())) {}

std::unique_ptr<Team> Team::join(const std::string& purpose) {
    const std::int64_t started =
        first_number_in({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"})
            .value_or(1);
    // The shell of an interactive job has its step's variables, though it runs alone.
    const bool is_typed =
        first_number_in({"SLURM_PROCID"}) == 0 && ::isatty(STDIN_FILENO) == 1 && environment_variable("SLURM_PTY_PORT");
    if (started <= 1 || is_typed || environment_variable("IOSAGE_MPI_LIBRARY") == "none") {
        return nullptr;
    }
    std::unique_ptr<Team> team(new Team(std::make_unique<Mpi>()));
    if (team->size() == 1) {
        throw Error(ErrorKind::unsupported, "MPI",
                    fmt::format("{} ranks were started, but they cannot reach each other", started),
                    "give srun the --mpi option of your site, or name the launcher's library in IOSAGE_MPI_LIBRARY");
    }
    team->is_dismissed_ = !team->agree_on(purpose);
    return team->is_dismissed_ ? nullptr : std::move(team);
}

bool Team::agree_on(const std::string& purpose) {
    if (!is_leader()) {
        mpi_->send(0, purpose);
        return !mpi_->receive().bytes.empty();
    }
    bool is_agreed = true;
    for (std::size_t rank = 1; rank < size(); ++rank) {
        is_agreed = mpi_->receive().bytes == purpose && is_agreed;
    }
    for (std::size_t rank = 1; rank < size(); ++rank) {
        mpi_->send(static_cast<int>(rank), is_agreed ? "yes" : "");
    }
    return is_agreed;
}

Team::~Team() {
    if (!is_leader() || is_dismissed_) {
        return;
    }
    try {
        for (std::size_t rank = 1; rank < size(); ++rank) {
            mpi_->send(static_cast<int>(rank), "");
        }
        for (auto open = std::accumulate(unanswered_.begin() + 1, unanswered_.end(), std::size_t{0}); open > 0;
             --open) {
            mpi_->receive();
        }
    } catch (const Error&) { // NOLINT(bugprone-empty-catch)
        // The launcher ends those that we cannot reach.
    }
}

void Team::lead(const std::function<std::optional<std::string>()>& next, const Work& work,
                const std::function<void(std::string_view)>& take, std::size_t depth) {
    OwnWorker own(work);
    std::size_t open = 0;
    bool has_more = true;
    const auto hand_to = [&](std::size_t rank) {
        std::optional<std::string> task = has_more ? next() : std::nullopt;
        has_more = task.has_value();
        if (task && rank == 0) {
            own.give(std::move(*task) + content_mark);
        } else if (task) {
            mpi_->send(static_cast<int>(rank), std::move(*task) + content_mark);
        }
        unanswered_[rank] += has_more ? 1 : 0;
        open += has_more ? 1 : 0;
    };
    const auto settle = [&](std::size_t rank, std::string_view answer) {
        --unanswered_[rank];
        --open;
        const std::string_view result = content_of(answer);
        hand_to(rank);
        take(result);
    };
    for (std::size_t turn = 0; turn < depth * size(); ++turn) {
        hand_to(size() - 1 - turn % size());
    }
    while (open > 0) {
        const auto message = mpi_->poll();
        if (message) {
            settle(static_cast<std::size_t>(message->source), message->bytes);
        }
        if (const auto answer = own.answer_within(std::chrono::microseconds(message ? 0 : 500))) {
            settle(0, *answer);
        }
    }
}

std::vector<std::string> Team::ask_all(const std::string& task, const Work& work) {
    for (std::size_t rank = 1; rank < size(); ++rank) {
        mpi_->send(static_cast<int>(rank), task + content_mark);
    }
    mpi_->flush();
    std::vector<std::string> answers(size());
    answers[0] = answer_to(task + content_mark, work);
    for (std::size_t open = size() - 1; open > 0; --open) {
        Mpi::Message message = mpi_->receive();
        answers.at(static_cast<std::size_t>(message.source)) = std::move(message.bytes);
    }
    for (std::string& answer : answers) {
        answer = std::string(content_of(answer));
    }
    return answers;
}

void Team::serve(const Work& work) {
    for (std::string task; !(task = mpi_->receive().bytes).empty();) {
        try {
            mpi_->send(0, answer_to(task, work));
        } catch (const Error& error) {
            // The leader would wait for ever for an answer that is too large to send.
            mpi_->send(0, failure(error));
        }
        // Some transports move a large message only while its sender is in MPI.
        mpi_->flush();
    }
}

unsigned threads_per_rank() {
    constexpr std::int64_t most = 1024;
    return static_cast<unsigned>(
        std::clamp<std::int64_t>(first_number_in({"SLURM_CPUS_PER_TASK", "OMP_NUM_THREADS"}).value_or(1), 1, most));
}

} // namespace iosage::mpi
