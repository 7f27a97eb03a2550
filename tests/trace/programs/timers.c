// Uses every timer and wait that a profiler could disturb, and prints what it met.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ptrace.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t signals[NSIG];

static void count(int number) {
    ++signals[number];
}

static double now(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void format_for(FILE* out, double seconds) {
    for (const double end = now(CLOCK_PROCESS_CPUTIME_ID) + seconds; now(CLOCK_PROCESS_CPUTIME_ID) < end;) {
        rewind(out);
        for (int i = 0; i < 200; ++i) {
            fprintf(out, "%.17g\n", end / (i + 1));
        }
    }
}

static int count_threads(void) {
    int threads = 0;
    DIR* folder = opendir("/proc/self/task");
    for (const struct dirent* entry; (entry = readdir(folder)) != NULL;) {
        threads += entry->d_name[0] != '.';
    }
    closedir(folder);
    return threads;
}

int main(void) {
    FILE* out = fopen("numbers.txt", "w");
    int taken = 0;
    for (int number = 1; number < NSIG; ++number) {
        struct sigaction before = {0};
        // Without SA_RESTART, any signal would end a wait.
        if (number != SIGCHLD && sigaction(number, &(struct sigaction){.sa_handler = count}, &before) == 0) {
            taken += before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN;
        }
    }
    int interrupted = 0;
    const int events = epoll_create1(0);
    for (int turn = 0; turn < 40; ++turn) {
        format_for(out, 0.005);
        interrupted += poll(NULL, 0, 2) != 0;
        interrupted += usleep(2000) != 0;
        interrupted += epoll_wait(events, &(struct epoll_event){0}, 1, 2) != 0;
    }
    interrupted += sleep(1) != 0;
    int timers = 0;
    for (int kind = ITIMER_REAL; kind <= ITIMER_PROF; ++kind) {
        struct itimerval timer;
        getitimer(kind, &timer);
        timers += timerisset(&timer.it_value);
    }

    // As gprof does.
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    while (signals[SIGPROF] < 20) {
        format_for(out, 0.01);
    }
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    ualarm(50000, 0);
    while (signals[SIGALRM] == 0) {
        format_for(out, 0.001);
    }
    int others = 0;
    for (int number = 1; number < NSIG; ++number) {
        others += number == SIGPROF || number == SIGALRM ? 0 : signals[number];
    }

    // A debugger finds the process free.
    fflush(out);
    const pid_t child = fork();
    if (child == 0) {
        format_for(out, 0.1);
        _exit(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0 ? 0 : errno);
    }
    int status = 0;
    waitpid(child, &status, 0);
    printf("%d handlers taken, %d timers taken, %d waits interrupted, %d alarm, %d other signals, %d thread, debugger "
           "%d\n",
           taken, timers, interrupted, signals[SIGALRM], others, count_threads(), WEXITSTATUS(status));
    return 0;
}
