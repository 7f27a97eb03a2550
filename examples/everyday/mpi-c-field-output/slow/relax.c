#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { NX = 16, ROWS = 65536, LOCAL = NX * ROWS };
static int rank, size;

static void output(const float *u, int step) {
  char name[32];
  snprintf(name, sizeof name, "field_%02d.bin", step);
  float *all = rank == 0 ? malloc(sizeof(float) * LOCAL * size) : NULL;
  MPI_Gather(u, LOCAL, MPI_FLOAT, all, LOCAL, MPI_FLOAT, 0, MPI_COMM_WORLD);
  if (rank == 0) {
    int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    for (long row = 0; row < (long)ROWS * size; row++)
      if (write(fd, all + row * NX, NX * sizeof(float)) < 0) MPI_Abort(MPI_COMM_WORLD, 1);
    close(fd);
    free(all);
  }
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  float *u = malloc(sizeof(float) * LOCAL);
  for (int i = 0; i < LOCAL; i++) u[i] = rank + i % 97;
  for (int step = 0; step < 16; step++) {
    for (int i = 0; i < LOCAL - 1; i++) u[i] = 0.5f * (u[i] + u[i + 1]);
    output(u, step);
  }
  free(u);
  MPI_Finalize();
}
