#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { NX = 16, ROWS = 65536, LOCAL = NX * ROWS };
static int rank, size;

static void output(const float *u, int step) {
  char name[32];
  snprintf(name, sizeof name, "field_%02d.bin", step);
  MPI_File f;
  MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_WRONLY | MPI_MODE_CREATE, MPI_INFO_NULL, &f);
  MPI_File_write_at(f, (MPI_Offset)rank * LOCAL * sizeof(float), u, LOCAL, MPI_FLOAT, MPI_STATUS_IGNORE);
  MPI_File_close(&f);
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
