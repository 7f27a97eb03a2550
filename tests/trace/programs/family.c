// One file, written through a duplicate, by a child, after an exec, and by threads.
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

static void write_some(int fd, int count, size_t size) {
    for (int i = 0; i < count; ++i) {
        assert(write(fd, "12345678", size) == (ssize_t)size);
    }
}

static void* in_thread(void* fd) {
    write_some(*(int*)fd, 20000, 4);
    return NULL;
}

int main(int argc, char** argv) {
    if (argc > 1) {
        write_some(40, 30, 3);
        return 0;
    }
    int fd = open("family.dat", O_WRONLY | O_CREAT | O_APPEND, 0644);
    assert(dup2(fd, 40) == 40 && close(fd) == 0);
    fd = dup(40);
    write_some(fd, 10, 1);
    if (fork() == 0) {
        write_some(fd, 20, 2);
        execl(argv[0], argv[0], "again", (char*)NULL);
    }
    wait(NULL);
    pthread_t threads[3];
    for (int i = 0; i < 3; ++i) {
        pthread_create(&threads[i], NULL, in_thread, &fd);
    }
    for (int i = 0; i < 3; ++i) {
        pthread_join(threads[i], NULL);
    }
    // The number now stands for a pipe.
    int ends[2];
    assert(close(fd) == 0 && pipe(ends) == 0 && dup2(ends[1], 40) == 40);
    write_some(40, 5, 5);
    return 0;
}
