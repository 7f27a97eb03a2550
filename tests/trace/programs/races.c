// races TURNS: one thread takes and closes descriptors, and forks, and expects each number that POSIX promises it.
// Others write all the while, under a hail of signals whose handler writes too and sometimes jumps.
// Standard output is the same in every run. counts.txt says how many writes the other threads finished.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { most_descriptors = 64 };

static int log_file, steady_file, jumpy_file, tick_file, first_free;
static atomic_int is_done;
static atomic_long steady_writes, ticks, jumps, failures;
static __thread sigjmp_buf* volatile landing;

static void expect(int holds, const char* what) {
    if (!holds && ++failures < 10) {
        dprintf(1, "failed: %s, errno %d\n", what, errno);
    }
}
#define EXPECT(condition) expect(condition, #condition)

static void tick(int signal) {
    const int before = errno;
    EXPECT(pwrite(tick_file, &signal, 1, 0) == 1);
    if (++ticks % 3 == 0 && landing != NULL) {
        ++jumps;
        siglongjmp(*landing, 1);
    }
    errno = before;
}

static void* write_steadily(void* once) {
    do {
        EXPECT(pwrite(steady_file, "s", 1, 0) == 1);
        ++steady_writes;
    } while (once == NULL && !is_done);
    return NULL;
}

/// The file's size says how many of these writes took place.
static void* write_and_jump(void* unused) {
    sigjmp_buf here;
    sigsetjmp(here, 1);
    for (landing = &here; !is_done;) {
        EXPECT(write(jumpy_file, "j", 1) == 1);
    }
    landing = NULL;
    return unused;
}

static int has_no_stray_descriptor(void) {
    for (int fd = first_free; fd < most_descriptors; ++fd) {
        if (fcntl(fd, F_GETFD) != -1) {
            return 0;
        }
    }
    return 1;
}

static void start_child(long kind, char* self) {
    char* words[] = {self, "child", NULL};
    pid_t child = -1;
    if (kind == 0) {
        EXPECT(posix_spawn(&child, self, NULL, NULL, words, environ) == 0);
    } else if (kind == 1) {
        if ((child = vfork()) == 0) {
            _exit(execv(self, words));
        }
    } else if ((child = fork()) == 0) {
        _exit(kind == 2 ? execv(self, words) : !has_no_stray_descriptor() || write(log_file, "c", 1) != 1);
    }
    int status = -1;
    EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

static void fill_the_table(void) {
    for (int fd = first_free; fd < most_descriptors; ++fd) {
        EXPECT(dup(log_file) == fd);
    }
    EXPECT(dup(log_file) == -1 && errno == EMFILE && write(most_descriptors - 1, "f", 1) == 1);
    closefrom(first_free);
}

static void take_turn(long turn, char* self) {
    const int target = first_free + (int)(turn / 4 % (most_descriptors - first_free));
    pthread_t thread;
    if (turn % 5003 == 0) {
        start_child(turn / 5003 % 4, self);
    } else if (turn % 1009 == 0) {
        EXPECT(pthread_create(&thread, NULL, write_steadily, self) == 0 && pthread_join(thread, NULL) == 0);
    } else if (turn % 503 == 0) {
        fill_the_table();
    } else if (turn % 101 == 0) {
        EXPECT(has_no_stray_descriptor());
    } else if (turn % 4 == 0) {
        // A copy of the table would hold on to the lock of the turn before.
        EXPECT(open("lock", O_RDONLY) == first_free && flock(first_free, LOCK_EX | LOCK_NB) == 0);
        EXPECT(close(first_free) == 0);
    } else if (turn % 4 == 1) {
        EXPECT(dup2(log_file, first_free) == first_free && write(first_free, "a", 1) == 1 && close(first_free) == 0);
    } else if (turn % 4 == 2) {
        EXPECT(dup2(log_file, target) == target && write(target, "b", 1) == 1);
        EXPECT(close_range(first_free, ~0U, 0) == 0);
    } else {
        EXPECT(dup(log_file) == first_free && close(first_free) == 0 && close(first_free) == -1);
    }
}

int main(int argc, char** argv) {
    log_file = 3;
    first_free = 7;
    const long turns = atol(argv[argc - 1]);
    if (turns == 0) {
        return !has_no_stray_descriptor() || write(log_file, "e", 1) != 1;
    }
    closefrom(log_file);
    close(creat("lock", 0600));
    EXPECT(open("log", O_WRONLY | O_CREAT | O_APPEND, 0600) == log_file);
    steady_file = creat("steady", 0600);
    jumpy_file = creat("jumpy", 0600);
    tick_file = creat("ticks", 0600);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){most_descriptors, most_descriptors});
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = tick, .sa_flags = SA_RESTART}, NULL);
    pthread_t threads[] = {pthread_self(), 0, 0};
    pthread_create(&threads[1], NULL, write_steadily, NULL);
    pthread_create(&threads[2], NULL, write_and_jump, NULL);
    for (long turn = 0; turn < turns; ++turn) {
        if (turn % 16 == 0) {
            pthread_kill(threads[turn / 16 % 3], SIGUSR1);
        }
        take_turn(turn, argv[0]);
    }
    is_done = 1;
    pthread_join(threads[1], NULL);
    pthread_join(threads[2], NULL);
    dprintf(creat("counts.txt", 0600), "%ld %ld %ld", steady_writes, ticks, jumps);
    printf("%ld turns, %ld failures\n", turns, failures);
    return failures != 0;
}
