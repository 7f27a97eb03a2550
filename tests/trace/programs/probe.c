// probe LIBRARY NAME...: says which of the names the loader finds, before and after it loads the library, and after
// it has unloaded that again.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

extern int MPI_File_open() __attribute__((weak));
extern int PMPI_File_write_at_c() __attribute__((weak));
extern int io_setup() __attribute__((weak));
extern int __isoc23_fscanf() __attribute__((weak));

static void probe(void* library, char** names) {
    for (; *names != NULL; ++names) {
        printf("%s %d", *names, dlsym(RTLD_DEFAULT, *names) != NULL);
        printf("%d", dlerror() != NULL);
        printf("%d%d", dlsym(RTLD_NEXT, *names) != NULL, library != NULL && dlsym(library, *names) != NULL);
        for (char** version = (char*[]){"GLIBC_2.2.5", "GLIBC_2.34", "GLIBC_9.9", NULL}; *version != NULL; ++version) {
            printf("%d", dlvsym(RTLD_DEFAULT, *names, *version) != NULL);
        }
        printf("\n");
    }
}

int main(int argc, char** argv) {
    printf("weak %d%d%d%d\n", MPI_File_open != NULL, PMPI_File_write_at_c != NULL, io_setup != NULL,
           __isoc23_fscanf != NULL);
    probe(NULL, argv + 2);
    for (int round = 0; round < 2; ++round) {
        void* library = dlopen(argv[1], RTLD_NOW | (round == 0 ? RTLD_LOCAL : RTLD_GLOBAL));
        if (library == NULL) {
            return 1;
        }
        probe(library, argv + 2);
        dlclose(library);
        probe(NULL, argv + 2);
    }
    return argc < 3;
}
