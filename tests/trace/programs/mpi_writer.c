// Each rank writes 100 blocks of 40 bytes alone and one of 400 together, and reads 40 bytes back.
// With LOADER, it is instead a program without MPI that loads the other as a plug-in, which runs by itself.
#ifdef LOADER

#include <dlfcn.h>
#include <stddef.h>

int (*registered_main)(int, char**);

int main(int argc, char** argv) {
    return dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL) == NULL || registered_main(argc, argv);
}

#else

#include <mpi.h>

static int run(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank;
    int numbers[100] = {0};
    MPI_File file;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, "mpi.dat", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    for (int block = 0; block < 100; ++block) {
        MPI_File_write_at(file, rank * 4000 + block * 40, numbers, 10, MPI_INT, MPI_STATUS_IGNORE);
    }
    MPI_File_write_at_all(file, 8000 + rank * 400, numbers, 100, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at(file, rank * 4000, numbers, 10, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}

#ifdef PLUG_IN
extern int (*registered_main)(int, char**);

static __attribute__((constructor)) void register_main(void) {
    registered_main = run;
}
#else
int main(int argc, char** argv) {
    return run(argc, argv);
}
#endif

#endif
