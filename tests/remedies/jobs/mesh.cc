// Stores two meshes through openPMD. Each rank owns a band of columns, or with "rows" one of rows.
#include <mpi.h>

#include <numeric>
#include <openPMD/openPMD.hpp>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const std::size_t split = argc > 1 && std::string(argv[1]) == "rows" ? 0 : 1;
    const openPMD::Extent part{1000, split == 0 ? 1000U : 100U};
    openPMD::Extent whole = part;
    openPMD::Offset start{0, 0};
    whole[split] *= ranks;
    start[split] = part[split] * rank;
    std::vector<double> values(part[0] * part[1]);
    std::iota(values.begin(), values.end(), rank * 1e7);

    openPMD::Series series("fields.h5", openPMD::Access::CREATE, MPI_COMM_WORLD,
                           R"({"hdf5": {"dataset": {"chunks": "none"}}})");
    for (const char* axis : {"x", "y"}) {
        auto component = series.iterations[0].meshes["E"][axis];
        component.resetDataset({openPMD::Datatype::DOUBLE, whole});
        component.storeChunk(values, start, part);
    }
    series.close();
    MPI_Finalize();
}
