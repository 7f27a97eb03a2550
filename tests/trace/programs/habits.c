// Things that programs do and tracers get wrong. The argument chooses one.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char memory[4 << 20];

static void print_many(FILE* stream) {
    for (int i = 0; i < 500000; ++i) {
        fputs("1234567\n", stream);
    }
    fclose(stream);
}

static void save_and_exit(int signal) {
    const int fd = open("last.dat", O_WRONLY | O_CREAT, 0644);
    _exit(write(fd, memory, sizeof memory) > 0 ? signal : 1);
}

/// Leaves the handler 3 KiB beyond the kernel's frame, above a page that faults.
static void handle_on_small_stack(void) {
    char* pages = mmap(NULL, 1 << 16, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(pages, 4096, PROT_NONE);
    sigaltstack(&(stack_t){.ss_sp = pages + 4096, .ss_size = (size_t)sysconf(_SC_MINSIGSTKSZ) + 3072}, NULL);
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = save_and_exit, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

int main(int argc, char** argv) {
    const char* habit = argv[argc - 1];
    if (strcmp(habit, "large-buffer") == 0) {
        FILE* stream = fopen("out.txt", "w");
        setvbuf(stream, memory, _IOFBF, sizeof memory);
        print_many(stream);
    } else if (strcmp(habit, "named-pipe") == 0) {
        mkfifo("pipe", 0600);
        if (fork() == 0) {
            print_many(fopen("pipe", "w"));
            return 0;
        }
        for (FILE* stream = fopen("pipe", "r"); fgets(memory, 100, stream) != NULL;) {
        }
    } else if (strcmp(habit, "failed-exec") == 0) {
        execlp("no-such-program", "no-such-program", (char*)NULL);
        print_many(fopen("out.txt", "w"));
        raise(SIGKILL);
    } else if (strcmp(habit, "small-stack") == 0) {
        handle_on_small_stack();
    } else if (strcmp(habit, "wait-for-all") == 0) {
        print_many(fopen("out.txt", "w"));
        return waitpid(-1, NULL, WNOHANG) != -1;
    } else if (strcmp(habit, "no-descriptors") == 0) {
        FILE* stream = fopen("out.txt", "w");
        while (dup(0) >= 0) {
        }
        for (int i = 0; i < 500000; ++i) {
            fputs("1234567\n", stream);
        }
    }
    return 0;
}
