// Sets up both kinds of queue. It does not matter whether the kernel allows them.
#include <sys/syscall.h>
#include <unistd.h>

int main(void) {
    unsigned long context = 0;
    char parameters[120] = {0};
    syscall(SYS_io_setup, 8, &context);
    syscall(SYS_io_uring_setup, 8, parameters);
    return 0;
}
