#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define N 400000 /* cells per rank */
static int rank, size;

static void snapshot(const double *u, int step)
{
    char name[32];
    MPI_File f;
    snprintf(name, sizeof name, "snap_%03d.bin", step);
    if (MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &f))
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_File_write_at(f, (MPI_Offset)rank * N * sizeof *u, u, N, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&f);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double *u = malloc(sizeof *u * N);
    for (int i = 0; i < N; i++) u[i] = 1.5 + sin(1e-4 * (rank * N + i));
    for (int step = 1; step <= 180; step++) {
        for (int i = 0; i < N; i++) u[i] -= 0.002 * u[i] * u[i];
        if (step % 20 == 0) snapshot(u, step);
    }
    MPI_Finalize();
    return 0;
}
