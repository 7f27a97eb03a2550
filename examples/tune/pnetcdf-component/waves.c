// Saves a travelling wave in one netCDF file with PnetCDF's collective writes.
// The ranks divide the fastest dimension, so their pieces alternate in the file.
#include <math.h>
#include <mpi.h>
#include <pnetcdf.h>
#include <stdio.h>
#include <stdlib.h>

enum { STATIONS = 2048, LEVELS = 32, RECORDS = 160 };

static void check(int status) {
    if (status == NC_NOERR)
        return;
    fprintf(stderr, "waves: %s\n", ncmpi_strerror(status));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int first = LEVELS * rank / ranks;
    const int levels = LEVELS * (rank + 1) / ranks - first;

    double* height = malloc(sizeof *height * STATIONS * levels);
    if (height == NULL)
        check(NC_ENOMEM);

    int file = 0;
    int dimensions[3];
    int variable = 0;
    check(ncmpi_create(MPI_COMM_WORLD, "waves.nc", NC_CLOBBER | NC_64BIT_DATA, MPI_INFO_NULL, &file));
    check(ncmpi_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]));
    check(ncmpi_def_dim(file, "station", STATIONS, &dimensions[1]));
    check(ncmpi_def_dim(file, "level", LEVELS, &dimensions[2]));
    check(ncmpi_def_var(file, "height", NC_DOUBLE, 3, dimensions, &variable));
    check(ncmpi_enddef(file));

    for (int record = 0; record < RECORDS; ++record) {
        for (int station = 0; station < STATIONS; ++station) {
            const double surface = sin(0.01 * station - 0.1 * record);
            for (int level = 0; level < levels; ++level)
                height[station * levels + level] = surface / (1 + first + level);
        }
        const MPI_Offset start[] = {record, 0, first};
        const MPI_Offset count[] = {1, STATIONS, levels};
        check(ncmpi_put_vara_double_all(file, variable, start, count, height));
    }

    check(ncmpi_close(file));
    free(height);
    MPI_Finalize();
    return 0;
}
