// The program that `iosage sweep` runs.
//   iosage-workload --measure RANKS STEP...   prints the bytes that the run stores, and a bound on its calls
//   iosage-workload --prepare RANKS FOLDER STEP...   makes the run's input files
//   mpiexec -n RANKS iosage-workload --run RANKS FOLDER STEP...

#include <mpi.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "steps.h"

namespace {

using namespace workloads;

bool is_about_data(const Step& step) {
    return step.moves_data() || step.kind == "reread";
}

void measure(std::int64_t ranks, const std::vector<Step>& steps) {
    Demand sum;
    for (const Step& step : steps) {
        const Demand demand = is_about_data(step) ? demand_of_data(step, ranks) : demand_of_small_files(step, ranks);
        sum = {sum.bytes + demand.bytes, sum.calls + demand.calls};
    }
    std::cout << std::fixed << sum.bytes << ' ' << sum.calls << '\n';
}

void prepare(std::int64_t ranks, const std::vector<Step>& steps) {
    for (const Step& step : steps) {
        for (std::int64_t rank = 0; rank < ranks; ++rank) {
            (is_about_data(step) ? prepare_data : prepare_small_files)(step, {rank, ranks});
        }
    }
}

/// MPI_Barrier spins, which starves the ranks that still work if there are more ranks than cores.
void wait_for_all() {
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    for (int is_passed = 0; MPI_Test(&barrier, &is_passed, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_passed == 0;) {
        ::usleep(500);
    }
}

void run(std::int64_t wanted_ranks, const std::vector<Step>& steps) {
    int rank = 0;
    int ranks = 1;
    // Open MPI may leave collective calls uncombined, which would make their runs' labels false.
    ::setenv("OMPI_MCA_fcoll", "^individual,dynamic_gen2", 0);
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks != wanted_ranks) {
        throw std::runtime_error("MPI sees " + std::to_string(ranks) + " of " + std::to_string(wanted_ranks) +
                                 " ranks; use the launcher of the MPI that IOSage was built with");
    }
    for (const Step& step : steps) {
        if (is_about_data(step)) {
            move_data(step, {rank, ranks}, open_with_mpi);
        } else {
            use_small_files(step, {rank, ranks});
        }
        wait_for_all();
    }
    // Over TCP, MPICH before 4.2 hangs if one rank finalises while another is still in an earlier call.
    ::usleep(50'000);
    MPI_Finalize();
}

} // namespace

int main(int argc, char** argv) {
    try {
        const std::vector<std::string> words(argv + 1, argv + argc);
        const auto steps_from = [&](std::ptrdiff_t first) { return parse_steps({words.begin() + first, words.end()}); };
        if (words.size() >= 2 && words[0] == "--measure") {
            measure(std::stoll(words[1]), steps_from(2));
        } else if (words.size() >= 3 && (words[0] == "--prepare" || words[0] == "--run")) {
            check(::chdir(words[2].c_str()) == 0, words[2]);
            (words[0] == "--run" ? run : prepare)(std::stoll(words[1]), steps_from(3));
        } else {
            std::cerr << "iosage sweep runs this program\n";
            return 2;
        }
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
    return 0;
}
