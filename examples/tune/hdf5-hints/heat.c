// Diffuses heat along the columns of a grid, and saves snapshots in one HDF5 file with collective writes.
// The ranks divide the fastest dimension, so their pieces alternate in the file.
#include <hdf5.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 32768, COLUMNS = 32, SNAPSHOTS = 8, STEPS_PER_SNAPSHOT = 10 };

static hid_t checked(hid_t result) {
    // HDF5 has already printed the reason.
    if (result < 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return result;
}

static void diffuse(double* grid, size_t width) {
    for (size_t i = width; i < (ROWS - 1) * width; ++i) {
        grid[i] += 0.25 * (grid[i - width] - 2 * grid[i] + grid[i + width]);
    }
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const size_t first = (size_t)COLUMNS * rank / ranks;
    const size_t width = (size_t)COLUMNS * (rank + 1) / ranks - first;

    double* grid = malloc(ROWS * width * sizeof *grid);
    if (grid == NULL) {
        perror("heat");
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (size_t i = 0; i < ROWS * width; ++i)
        grid[i] = (double)((i / width + first + i % width) % 100);

    const hid_t access = checked(H5Pcreate(H5P_FILE_ACCESS));
    checked(H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL));
    const hid_t transfer = checked(H5Pcreate(H5P_DATASET_XFER));
    checked(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
    // Without time stamps, every run writes the same bytes.
    const hid_t creation = checked(H5Pcreate(H5P_DATASET_CREATE));
    checked(H5Pset_obj_track_times(creation, 0));

    const hsize_t whole[] = {SNAPSHOTS, ROWS, COLUMNS};
    const hsize_t piece[] = {1, ROWS, width};
    const hid_t in_file = checked(H5Screate_simple(3, whole, NULL));
    const hid_t in_memory = checked(H5Screate_simple(3, piece, NULL));
    const hid_t file = checked(H5Fcreate("heat.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access));
    const hid_t data =
        checked(H5Dcreate2(file, "temperature", H5T_NATIVE_DOUBLE, in_file, H5P_DEFAULT, creation, H5P_DEFAULT));

    for (hsize_t snapshot = 0; snapshot < SNAPSHOTS; ++snapshot) {
        for (int step = 0; step < STEPS_PER_SNAPSHOT; ++step)
            diffuse(grid, width);
        const hsize_t start[] = {snapshot, 0, first};
        checked(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, piece, NULL));
        checked(H5Dwrite(data, H5T_NATIVE_DOUBLE, in_memory, in_file, transfer, grid));
    }

    checked(H5Dclose(data));
    checked(H5Fclose(file));
    checked(H5close());
    free(grid);
    MPI_Finalize();
    return 0;
}
