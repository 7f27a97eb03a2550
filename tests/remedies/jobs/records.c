/* Writes a record variable through PnetCDF, and prints the number of aggregators that is in force. */
#include <mpi.h>
#include <pnetcdf.h>
#include <stdio.h>

enum { steps = 200, cells = 64 };

static void check(int status) {
    if (status != NC_NOERR) {
        fprintf(stderr, "%s\n", ncmpi_strerror(status));
        MPI_Abort(MPI_COMM_WORLD, 1);
    }
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank, ranks, file, dimensions[2], variable;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    check(ncmpi_create(MPI_COMM_WORLD, "records.nc", NC_CLOBBER, MPI_INFO_NULL, &file));
    check(ncmpi_def_dim(file, "time", NC_UNLIMITED, &dimensions[0]));
    check(ncmpi_def_dim(file, "cell", cells * ranks, &dimensions[1]));
    check(ncmpi_def_var(file, "height", NC_INT, 2, dimensions, &variable));
    check(ncmpi_enddef(file));
    for (int step = 0; step < steps; ++step) {
        int heights[cells];
        for (int cell = 0; cell < cells; ++cell) {
            heights[cell] = (step * ranks + rank) * cells + cell;
        }
        check(ncmpi_put_vara_int_all(file, variable, (MPI_Offset[]){step, rank * cells}, (MPI_Offset[]){1, cells},
                                     heights));
    }
    MPI_Info hints;
    char value[MPI_MAX_INFO_VAL + 1] = "";
    int found;
    check(ncmpi_inq_file_info(file, &hints));
    MPI_Info_get(hints, "nc_num_aggrs_per_node", MPI_MAX_INFO_VAL, value, &found);
    if (rank == 0) {
        printf("aggregators: %s\n", value);
    }
    check(ncmpi_close(file));
    MPI_Finalize();
}
