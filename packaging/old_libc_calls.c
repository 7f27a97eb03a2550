// What programs do on a glibc before 2.33, for scripts/try-package to run under the tracer.
#define _GNU_SOURCE
#include <aio.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef PLUG_IN

// Only the plug-in links librt, as with Python's modules and Open MPI's.
int writes_later(int fd) {
    struct aiocb request = {.aio_fildes = fd, .aio_buf = "later", .aio_nbytes = 5};
    const struct aiocb* requests[] = {&request};
    return aio_write(&request) == 0 && aio_suspend(requests, 1, NULL) == 0 && aio_return(&request) == 5;
}

#else

static int fail(const char* what) {
    perror(what);
    return 1;
}

int main(int argc, char** argv) {
    const int fd = open("/tmp/old_libc_calls.dat", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    for (int record = 0; record < 100000; ++record) {
        if (write(fd, "0123456789", 10) != 10) {
            return fail("write");
        }
    }
    struct stat status;
    if (fstat(fd, &status) != 0 || status.st_size != 1000000) {
        return fail("__fxstat");
    }
    // Java and others ask so, and rely on the answer.
    if (dlsym(RTLD_DEFAULT, "fstatat64") != NULL || dlsym(RTLD_DEFAULT, "aio_write") != NULL) {
        return fail("a function that this libc lacks was found");
    }
    int (*writes_later)(int) = dlsym(dlopen(argv[argc - 1], RTLD_NOW | RTLD_LOCAL), "writes_later");
    return writes_later(fd) ? 0 : fail("aio_write");
}

#endif
