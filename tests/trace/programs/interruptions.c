// Ways in which a call is cut off, or finds little stack. The argument chooses one. Each ends in writes to result.dat.
#define _GNU_SOURCE
#include <alloca.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

static int busy;
static sigjmp_buf landing;
static pid_t parent;
static volatile sig_atomic_t forks;

static void write_result(void) {
    struct stat status;
    const int fd = open("draft.dat", O_WRONLY | O_CREAT, 0600);
    if (close(fd) != 0 || rename("draft.dat", "result.dat") != 0 || stat("result.dat", &status) != 0) {
        _exit(1);
    }
    const int result = open("result.dat", O_WRONLY | O_APPEND);
    for (int i = 0; i < 20000; ++i) {
        write(result, "12345678", 8);
    }
    close(result);
}

static __attribute__((noreturn)) void* write_forever(void* cancels_anywhere) {
    pthread_setcanceltype(cancels_anywhere ? PTHREAD_CANCEL_ASYNCHRONOUS : PTHREAD_CANCEL_DEFERRED, NULL);
    for (;;) {
        write(busy, "x", 1);
    }
}

static void jump(int signal) {
    siglongjmp(landing, signal);
}

static void time_out_often(void) {
    signal(SIGALRM, jump);
    for (volatile int i = 0; i < 300; ++i) {
        if (sigsetjmp(landing, 1) == 0) {
            // Each time from another depth, so that the frames that were left are not all overwritten.
            *(volatile char*)alloca(1 + (size_t)(300 - i) * 512) = 0;
            ualarm(500, 0);
            write_forever(NULL);
        }
    }
}

static void cancel_often(void) {
    for (long i = 0; i < 100; ++i) {
        pthread_t thread;
        pthread_create(&thread, NULL, write_forever, (void*)(i % 2));
        usleep(500);
        pthread_cancel(thread);
        pthread_join(thread, NULL);
    }
}

static void fork_and_return(int signal) {
    const pid_t child = fork();
    forks += child > 0 && waitpid(child, &signal, 0) == child;
    if (child > 0 && signal != 0) {
        _exit(1);
    }
    ualarm(child > 0 && forks < 200 ? 300 : 0, 0);
}

/// Each child finishes the call that the handler interrupted. Those into the buffer take no system call.
static void fork_in_handler(void) {
    FILE* stream = fopen("busy.txt", "w");
    long writes = 0;
    signal(SIGALRM, fork_and_return);
    for (ualarm(300, 0); forks < 200; ++writes) {
        fwrite("x", 1, 1, stream);
        if (writes % 64 == 0 && getpid() != parent) {
            _exit(0);
        }
    }
    printf("%d %ld", parent, writes);
}

/// A stack with a page below it that faults.
static stack_t guarded_stack(size_t bytes) {
    char* pages = mmap(NULL, 4096 + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, 4096, PROT_NONE);
    return (stack_t){.ss_sp = pages + 4096, .ss_size = bytes};
}

enum { spare_stack = 1024 };

static void* use_up_stack(void* unused) {
    pthread_attr_t attributes;
    void* bottom;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &bottom, &size);
    *(volatile char*)alloca((size_t)((char*)&size - (char*)bottom) - spare_stack) = 0;
    write_result();
    return unused;
}

static void in_small_thread(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
    pthread_t thread;
    pthread_create(&thread, &attributes, use_up_stack, NULL);
    pthread_join(thread, NULL);
}

/// As a hand-made fibre has it, its first function returns to nowhere.
static __attribute__((noinline)) void write_and_leave(void) {
    ((void* volatile*)__builtin_frame_address(0))[1] = (void*)16;
    write_result();
    _exit(0);
}

static void in_fibre(void (*function)(void)) {
    static ucontext_t fibre, back;
    getcontext(&fibre);
    fibre.uc_stack = guarded_stack(spare_stack);
    fibre.uc_link = &back;
    makecontext(&fibre, function, 0);
    swapcontext(&back, &fibre);
}

static void handle(int signal) {
    (void)signal;
    write_result();
}

static void in_handler(void) {
    const stack_t stack = guarded_stack((size_t)sysconf(_SC_MINSIGSTKSZ) + spare_stack);
    sigaltstack(&stack, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

int main(int argc, char** argv) {
    const char* way = argv[argc - 1];
    parent = getpid();
    busy = creat("busy.dat", 0600);
    if (strcmp(way, "thread") == 0) {
        in_small_thread();
    } else if (strcmp(way, "fibre") == 0) {
        in_fibre(write_result);
    } else if (strcmp(way, "rootless-fibre") == 0) {
        in_fibre(write_and_leave);
    } else if (strcmp(way, "handler") == 0) {
        in_handler();
    } else {
        (strcmp(way, "jump") == 0 ? time_out_often : strcmp(way, "cancel") == 0 ? cancel_often : fork_in_handler)();
        if (getpid() != parent) {
            _exit(0);
        }
        write_result();
    }
    return 0;
}
