// Writes while a timer's handler writes too, prints how often that ran, and is then killed.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>

static int ticks;
static volatile sig_atomic_t tick_count;

static void tick(int signal) {
    tick_count += write(ticks, &signal, 1) == 1;
}

int main(void) {
    const int fd = open("work.dat", O_WRONLY | O_CREAT, 0644);
    ticks = open("ticks.dat", O_WRONLY | O_CREAT, 0644);
    signal(SIGALRM, tick);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (int i = 0; i < 50000; ++i) {
        if (write(fd, "ab", 2) != 2) {
            return 1;
        }
    }
    signal(SIGALRM, SIG_IGN);
    printf("%d", tick_count);
    fflush(stdout);
    return raise(SIGKILL);
}
