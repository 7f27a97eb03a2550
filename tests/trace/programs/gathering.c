// For two seconds, rank 0 collects the other rank's part and writes all.
#include <fcntl.h>
#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char** words) {
    enum { part = 8 << 20 };
    int rank = 0;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    char* own = calloc(part, 1);
    char* all = calloc(part, 2);
    const int fd = rank == 0 ? open("field.dat", O_WRONLY | O_CREAT, 0644) : -1;
    const double end = MPI_Wtime() + 2;
    for (int goes_on = 1; goes_on;) {
        MPI_Gather(own, part, MPI_CHAR, all, part, MPI_CHAR, 0, MPI_COMM_WORLD);
        if (rank == 0 && pwrite(fd, all, 2L * part, 0) != 2L * part) {
            return 1;
        }
        goes_on = MPI_Wtime() < end;
        MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
