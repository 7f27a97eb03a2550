// pieces COUNT SIZE [PAUSE]: each rank writes COUNT pieces of SIZE bytes to out.RANK, and sleeps PAUSE microseconds
// after each.
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char name[32];
    snprintf(name, sizeof name, "out.%d", rank);
    const long size = atol(argv[2]);
    const char* piece = calloc(1, size);
    const int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    for (long left = atol(argv[1]); left > 0; --left) {
        if (write(fd, piece, size) != size) {
            return 1;
        }
        if (argc > 3) {
            usleep(atoi(argv[3]));
        }
    }
    close(fd);
    return MPI_Finalize();
}
