#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#define N 400000 /* cells per rank */
static int rank, size;

static void snapshot(const double *u, int step)
{
    char name[32];
    double *all = rank == 0 ? malloc(sizeof *all * N * size) : NULL;
    MPI_Gather(u, N, MPI_DOUBLE, all, N, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        snprintf(name, sizeof name, "snap_%03d.dat", step);
        FILE *f = fopen(name, "w");
        if (!f) MPI_Abort(MPI_COMM_WORLD, 1);
        for (int i = 0; i < N * size; i++)
            fprintf(f, "%.15e\n", all[i]);
        fclose(f);
        free(all);
    }
    MPI_Barrier(MPI_COMM_WORLD);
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
