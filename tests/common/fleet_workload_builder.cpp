#include "common/fleet_workload_builder.h"

#include <fmt/format.h>

#include <algorithm>

namespace iosage::testing {
namespace {

constexpr std::int64_t kib = 1024;
constexpr std::int64_t mib = kib * kib;
constexpr std::int64_t ranks_per_node = 32;

constexpr std::array<std::string_view, 24> users{"amara", "bjorn", "chen",  "dara",  "elif",  "farid",
                                                 "greta", "hiro",  "ines",  "jamal", "kavya", "luis",
                                                 "mei",   "nils",  "olena", "priya", "quinn", "rosa",
                                                 "sven",  "tariq", "uma",   "vera",  "wei",   planted::wasteful_user};
constexpr std::array<std::string_view, 7> accounts{"astro", "climate", "fusion", "genomics", "materials", "ml", "cfd"};

std::int64_t at_least_one(double number) {
    return std::max<std::int64_t>(1, static_cast<std::int64_t>(number));
}

class Workload {
public:
    Workload(Dice dice, bool is_witness) : dice_(dice) { job_.is_witness = is_witness; }

    PlantedJob draw() && {
        job_.kind = job_.is_witness ? JobKind::regular : draw_kind();
        job_.compute_seconds = dice_.spread(120, 20'000);
        if (job_.kind == JobKind::one_off) {
            one_off();
        } else if (job_.kind == JobKind::regular || is_small()) {
            member(job_.is_witness ? planted::slow_target_group : draw_group());
        } else {
            false_start();
        }
        job_.nodes = (job_.processes + ranks_per_node - 1) / ranks_per_node;
        return std::move(job_);
    }

private:
    struct Community {
        std::array<std::string_view, 2> commands;
        void (Workload::*add_files)();
    };

    static const Community& community(int group) {
        static constexpr std::array<Community, planted::groups.size()> communities{{
            {{"./nyx inputs", "./seissol parameters.par"}, &Workload::shared_snapshots},
            {{"./hacc indat.params", "./s3d run.in"}, &Workload::checkpoints},
            {{"./e3sm drv_in", "./flash4 -par_file flash.par"}, &Workload::collective},
            {{"python3 train.py", "python3 train.py"}, &Workload::training},
            {{"./tracker particles.cfg", "./mcrun deck.inp"}, &Workload::small_writes},
            {{"./seqalign -d reference", "./seqalign -d reference"}, &Workload::random_reads},
            {{"./wrf.exe", "./cp2k -i md.inp"}, &Workload::funnel},
            {{"./tiler survey.list", "./tiler survey.list"}, &Workload::small_files},
        }};
        return communities.at(static_cast<std::size_t>(group));
    }

    [[nodiscard]] bool is_small() const { return job_.kind == JobKind::small; }

    JobKind draw_kind() {
        double rest = dice_.fraction();
        for (const auto& [kind, share] :
             {std::pair(JobKind::small, planted::small_share), std::pair(JobKind::one_off, planted::one_off_share),
              std::pair(JobKind::under_a_second, planted::dropped_share / 3),
              std::pair(JobKind::no_posix, planted::dropped_share / 3),
              std::pair(JobKind::under_a_kib, planted::dropped_share / 3)}) {
            if ((rest -= share) < 0) {
                return kind;
            }
        }
        return JobKind::regular;
    }

    int draw_group() {
        double rest = dice_.fraction();
        std::size_t group = 0;
        while (group + 1 < planted::groups.size() && (rest -= planted::groups[group].share) >= 0) {
            ++group;
        }
        return static_cast<int>(group);
    }

    void set_user(std::size_t user) {
        job_.user = users.at(user);
        job_.uid = 20'001 + static_cast<std::int64_t>(user);
        job_.account = accounts.at(user / 2 % accounts.size());
    }

    void set_command(std::string_view command) {
        job_.command = command;
        const std::string_view program = command.substr(0, command.find(' '));
        job_.application = program.substr(program.rfind('/') + 1);
    }

    /// Neighbouring groups share users, and a group's first users run most of its jobs.
    void join(int group) {
        const auto user = static_cast<std::size_t>(3 * group) + static_cast<std::size_t>(dice_.spread(1, 7)) - 1;
        const bool is_wasteful = group == planted::wasteful_group && !is_small() && dice_.happens(0.3);
        set_user(is_wasteful ? users.size() - 1 : user % (users.size() - 1));
        set_command(community(group).commands.at(dice_.happens(0.65) ? 0 : 1));
    }

    FileSet& add(std::string_view name, FileSet files) {
        files.stem = fmt::format("/scratch/{}/{}/{}.", job_.user, job_.application, name);
        files.first_target = dice_.between(0, planted::storage_targets - 1);
        return job_.file_sets.emplace_back(std::move(files));
    }

    /// Small jobs are trial runs, on a few ranks.
    void set_processes(std::initializer_list<std::int64_t> choices) {
        job_.processes = is_small() ? dice_.one_of({2, 4}) : dice_.one_of(choices);
    }

    /// Requests that move a drawn volume in `parts` equal parts.
    Flow flow(std::int64_t size, std::int64_t parts, double least_mib, double most_mib) {
        const double volume = mib * (is_small() ? dice_.spread(4, 40) : dice_.spread(least_mib, most_mib));
        return {size, at_least_one(volume / static_cast<double>(parts * size))};
    }

    Flow part_of(const Flow& whole, double least, double most) {
        return {whole.size, at_least_one(static_cast<double>(whole.count) * dice_.spread(least, most))};
    }

    std::int64_t large_request() { return mib * (is_small() ? 2 : dice_.one_of({2, 4, 4, 6, 8, 12, 16})); }
    std::int64_t outputs(std::int64_t most) { return is_small() ? 1 : dice_.between(1, most); }

    void member(int group) {
        job_.group = group;
        join(group);
        if (dice_.happens(0.7)) {
            add("input", {.files = dice_.between(1, 3),
                          .reads = {4 * kib, dice_.between(0, 3), dice_.between(40, 4000)},
                          .stats = 1});
        }
        (this->*community(group).add_files)();
        if (is_small()) {
            job_.compute_seconds = dice_.spread(5, 300);
        }
    }

    void shared_snapshots() {
        // Trial runs on a few ranks would move the throughput more than the planted cause does.
        job_.processes = is_small() ? dice_.one_of({64, 96}) : dice_.one_of({64, 96, 128, 192, 256, 384, 512});
        job_.misaligned_share = dice_.fraction();
        job_.has_cause = std::pow(planted::cause_slowdown, job_.misaligned_share) >= 2;
        FileSet set{.sharing = Sharing::interleaved, .files = outputs(8), .misaligned_share = job_.misaligned_share};
        set.stripes = dice_.one_of({0, 8, 16});
        const Flow whole = flow(is_small() ? mib : large_request(), job_.processes * set.files, 20'000, 600'000);
        if (!is_small() && dice_.happens(0.6)) {
            FileSet restart = set;
            restart.files = 1;
            restart.reads = part_of(whole, 0.2, 1);
            add("restart", restart);
        }
        set.writes = whole;
        add("snapshot", set);
    }

    void checkpoints() {
        // Two files on the target are the least that the diagnosis accepts.
        job_.is_witness ? set_processes({72, 96}) : set_processes({8, 12, 16, 16, 24, 32, 48});
        FileSet set{.sharing = Sharing::per_rank, .syncs = dice_.between(0, 1)};
        set.stripes = job_.is_witness || dice_.happens(0.7) ? 1 : 0;
        set.writes = flow(large_request(), job_.processes, job_.is_witness ? 20'000 : 2000, 200'000);
        set.writes.tail = dice_.happens(0.5) ? dice_.whole_spread(64, 500'000) : 0;
        if (dice_.happens(0.35)) {
            add("restart", {.sharing = Sharing::per_rank, .reads = part_of(set.writes, 0.3, 1), .stats = 1});
        }
        add("checkpoint", set);
    }

    void collective() {
        job_.processes = is_small() ? 32 : dice_.one_of({64, 128, 256, 512, 1024, 2048});
        FileSet set{.sharing = Sharing::collective, .files = outputs(10), .stripes = dice_.one_of({0, 8, 24})};
        const std::int64_t size = 64 * kib * (is_small() ? 2 : dice_.one_of({2, 4, 8, 16}));
        set.writes = flow(size, job_.processes * set.files, 2000, 500'000);
        if (dice_.happens(0.7)) {
            add("initial", {.sharing = Sharing::collective, .reads = part_of(set.writes, 0.1, 1)});
        }
        add("history", set);
    }

    void training() {
        set_processes({1, 2, 4, 4, 8});
        FileSet shards{.sharing = Sharing::per_rank, .files = outputs(5), .stats = 2};
        shards.reads = flow(large_request(), job_.processes * shards.files, 2000, 300'000);
        shards.reads.tail = dice_.whole_spread(1000, 1e6);
        add("module", {.files = dice_.between(2, 8), .reads = {0, 0, dice_.whole_spread(2000, 90'000)}, .stats = 3});
        add("shard", shards);
        add("weights", {.sharing = Sharing::per_rank, .writes = part_of(shards.reads, 0.01, 0.3)});
    }

    void small_writes() {
        const bool is_wasteful = job_.user == planted::wasteful_user;
        is_wasteful ? set_processes({512, 768, 1024, 2048}) : set_processes({16, 32, 64, 128, 256});
        FileSet set{.sharing = Sharing::interleaved, .files = outputs(4), .stripes = dice_.one_of({0, 4, 8})};
        const std::int64_t size = 8 * dice_.whole_spread(32, 1000);
        const auto ranks = static_cast<double>(job_.processes);
        set.writes =
            flow(size, job_.processes * set.files, ranks * (is_wasteful ? 60 : 16), ranks * (is_wasteful ? 400 : 100));
        if (!is_small() && dice_.happens(0.4)) {
            add("mesh", {.sharing = Sharing::interleaved, .reads = {2 * mib, dice_.between(1, 3)}});
        }
        add("tracks", set);
    }

    void random_reads() {
        set_processes({4, 8, 12, 16, 24});
        FileSet set{.sharing = Sharing::per_rank, .is_random = true, .stats = 1};
        set.reads = flow(4 * kib * dice_.whole_spread(1, 16), job_.processes, 1000, 30'000);
        if (dice_.happens(0.4)) {
            set.writes = part_of(set.reads, 0.01, 0.25);
        }
        add("index", set);
        add("hits", {.writes = {2 * mib, dice_.between(1, 8), dice_.whole_spread(100, 1e6)}});
    }

    void funnel() {
        set_processes({32, 64, 128, 256});
        FileSet set{.files = outputs(12), .stripes = dice_.one_of({0, 1, 4})};
        set.writes = flow(large_request(), set.files, 1000, 60'000);
        set.writes.tail = dice_.whole_spread(500, 50'000);
        if (dice_.happens(0.7)) {
            add("boundary", {.reads = part_of(set.writes, 0.1, 1)});
        }
        add("output", set);
    }

    void small_files() {
        set_processes({2, 4, 8});
        FileSet set{.sharing = Sharing::per_rank, .stats = dice_.between(1, 4)};
        set.files = dice_.between(is_small() ? 40 : 450, is_small() ? 160 : 900) / job_.processes;
        Flow& flow = dice_.happens(0.7) ? set.writes : set.reads;
        flow = {dice_.between(240, 400) * kib, 1, dice_.between(100, 9000)};
        add("tile", set);
    }

    void one_off() {
        set_user(static_cast<std::size_t>(dice_.between(0, users.size() - 2)));
        set_command(dice_.happens(0.3) ? "./a.out" : fmt::format("./test{}", dice_.between(1, 400)));
        job_.processes = dice_.whole_spread(1, 32);
        for (std::int64_t part = dice_.between(1, 3); part > 0; --part) {
            FileSet set{.sharing = static_cast<Sharing>(dice_.between(0, 2)), .stats = dice_.between(0, 20)};
            set.is_random = set.sharing != Sharing::interleaved && dice_.happens(0.3);
            const std::int64_t ranks = set.sharing == Sharing::rank_zero ? 1 : job_.processes;
            const std::int64_t directions = dice_.between(1, 3);
            if (directions != 1) {
                set.reads = flow(dice_.whole_spread(500, 5e7), ranks, 250, 20'000);
            }
            if (directions != 2) {
                set.writes = flow(dice_.whole_spread(500, 5e7), ranks, 250, 20'000);
            }
            add(fmt::format("data{}", part), set);
        }
    }

    /// A group's program that stops before its work.
    void false_start() {
        join(draw_group());
        job_.processes = dice_.one_of({1, 1, 4, 32, 128});
        job_.compute_seconds = job_.kind == JobKind::under_a_second ? dice_.spread(0.05, 0.8) : dice_.spread(2, 600);
        if (job_.kind == JobKind::under_a_second) {
            add("input", {.reads = {4 * kib, dice_.between(1, 20), dice_.between(40, 4000)}, .stats = 1});
        } else if (job_.kind == JobKind::under_a_kib) {
            add("input", {.reads = {0, 0, dice_.between(10, 900)}, .stats = 1});
        }
    }

    Dice dice_;
    PlantedJob job_;
};

} // namespace

PlantedJob draw_workload(Dice dice, bool is_witness) {
    return Workload(dice, is_witness).draw();
}

} // namespace iosage::testing
