// crowd THREADS WRITES COMMAND: each thread writes. Then, while all are still there, the command runs.
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_barrier_t all_have_written;
static int fd;
static int writes;

static void* write_and_stay(void* place) {
    for (int i = 0; i < writes; ++i) {
        if (pwrite(fd, "x", 1, (long)place) != 1) {
            _exit(2);
        }
    }
    pthread_barrier_wait(&all_have_written);
    pause();
    return NULL;
}

int main(int argc, char** argv) {
    const int threads = atoi(argv[1]);
    writes = atoi(argv[2]);
    fd = creat("crowd.dat", 0600);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 65536);
    pthread_barrier_init(&all_have_written, NULL, threads + 1);
    for (long place = 0; place < threads; ++place) {
        pthread_t thread;
        pthread_create(&thread, &attributes, write_and_stay, (void*)place);
    }
    pthread_barrier_wait(&all_have_written);
    return system(argv[argc - 1]) != 0;
}
