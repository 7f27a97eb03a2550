// heavy KIND COUNT: makes more calls than a small budget holds.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char data[1 << 16];

/// Small writes in order, reads of all sizes at random, and a file that is read and written in turn.
static void mix(long count) {
    const int ordered = open("ordered.dat", O_RDWR | O_CREAT, 0600);
    const int scattered = open("scattered.dat", O_RDWR | O_CREAT, 0600);
    const int both = open("both.dat", O_RDWR | O_CREAT, 0600);
    ftruncate(scattered, 64 << 20);
    for (long i = 0; i < count; ++i) {
        write(ordered, data, 100);
        pread(scattered, data, 1 + (size_t)random() % 3000, random() % 16000 * 4096);
        // No block is repeated: whether a repeat is found would depend on its share of the time.
        i % 2 == 0 ? pwrite(both, data, 512, i / 2 * 512) : pread(both, data, 512, i / 2 * 512);
        access("missing", F_OK);
    }
}

int main(int argc, char** argv) {
    const long count = atol(argv[argc - 1]);
    if (strcmp(argv[1], "stream") == 0) {
        FILE* stream = fopen("stream.dat", "w");
        for (long i = 0; i < count; ++i) {
            fwrite("0123456789", 10, 1, stream);
        }
        return fclose(stream) != 0;
    }
    if (strcmp(argv[1], "files") == 0) {
        for (long i = 0; i < count; ++i) {
            sprintf(data, "part-%ld", i * 7919);
            const int fd = creat(data, 0600);
            if (write(fd, data, 10) != 10 || close(fd) != 0 || unlink(data) != 0) {
                return 1;
            }
        }
    } else if (strcmp(argv[1], "children") == 0) {
        const int fd = creat("children.dat", 0600);
        for (long i = 0; i < count; ++i) {
            if (fork() == 0) {
                _exit(write(fd, data, 10) != 10);
            }
            wait(NULL);
        }
    } else {
        mix(count);
    }
    return strcmp(argv[1], "killed") == 0 ? raise(SIGKILL) : 0;
}
