// What trace-1.node1.iotrace records, on two ranks.
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

static char block[4096];

__attribute__((noinline)) static int save_cells(int fd) {
    int saved = 0;
    for (int cell = 0; cell < 1500; ++cell) {
        saved += write(fd, block, 64) == 64;
    }
    return saved;
}

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    MPI_File field;
    MPI_File_open(MPI_COMM_WORLD, "field.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &field);
    MPI_File_write_at_all(field, rank * 4096, block, 4096, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&field);

    if (rank == 0) {
        const int fd = open("cells.new", O_WRONLY | O_CREAT | O_TRUNC | O_SYNC, 0644);
        const int saved = save_cells(fd);
        fsync(fd);
        close(fd);
        rename("cells.new", "cells.dat");
        FILE* log = fopen("log.txt", "w");
        fprintf(log, "%d cells\n", saved);
        fclose(log);
    } else {
        open("missing.ini", O_RDONLY);
    }
    return MPI_Finalize();
}
