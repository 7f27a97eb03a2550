// Calls that libc carries out through functions of its own, or whose offset is not the one that they are given.
#define _GNU_SOURCE
#include <aio.h>
#include <dirent.h>
#include <fcntl.h>
#include <fts.h>
#include <ftw.h>
#include <glob.h>
#include <linux/close_range.h>
#include <linux/openat2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static char data[1 << 20];

static int create(const char* path) {
    return open(path, O_CREAT | O_RDWR | O_TRUNC, 0600);
}

static void print(int fd, const char* format, ...) {
    va_list rest;
    va_start(rest, format);
    vdprintf(fd, format, rest);
    va_end(rest);
}

static int show_entry(const char* path, const struct stat* status, int type) {
    return printf("%s %d %d\n", path, S_ISDIR(status->st_mode), type) < 0;
}

static int show_slowly(const char* path, const struct stat* status, int type, struct FTW* place) {
    usleep(100000);
    return show_entry(path + place->base, status, type);
}

static void wait_for(struct aiocb* request) {
    const struct aiocb* list[] = {request};
    while (aio_suspend(list, 1, NULL) != 0) {
    }
}

static void transfer(void) {
    int fd = create("printed");
    for (int line = 0; line < 50; ++line) {
        print(fd, "%99d\n", line);
        dprintf(fd, "%99d\n", line);
    }
    close_range(fd, fd, CLOSE_RANGE_CLOEXEC);
    close(fd);

    struct open_how how = {.flags = O_CREAT | O_RDWR, .mode = 0600};
    fd = syscall(SYS_openat2, AT_FDCWD, "by-number", &how, sizeof how);
    write(fd, data, 100);
    syscall(SYS_dup3, create("replacing"), fd, 0);
    write(fd, data, 7);

    fd = create("appended");
    const struct iovec piece = {data, 100};
    pwritev2(fd, &piece, 1, -1, RWF_DSYNC);
    pwritev2(fd, &piece, 1, -1, RWF_DSYNC);
    pwritev2(fd, &piece, 1, 0, RWF_APPEND);
    pwrite(fd, data, 100, 0);
    fcntl(dup(fd), F_SETFL, O_APPEND);
    pwrite(fd, data, 100, 0);
    pwrite(open("appended", O_WRONLY | O_APPEND), data, 100, 7);

    struct aiocb request = {.aio_fildes = create("later"), .aio_buf = data, .aio_nbytes = 100};
    aio_write(&request);
    wait_for(&request);
    aio_fsync(O_SYNC, &request);
    wait_for(&request);
    lockf(request.aio_fildes, F_LOCK, 0);

    fd = create("inherited");
    if (vfork() == 0) {
        dup2(fd, 1);
        close(fd);
        _exit(execlp("echo", "echo", "hi", NULL));
    }
    wait(NULL);
    write(fd, data, 7);
}

static void choose_buffers(void) {
    FILE* stream = fopen("buffered", "w");
    setlinebuf(stream);
    setbuf(stream, data);
    setbuffer(stream, data, sizeof data);
    putw(1, stream);
    fclose(stream);
}

static void look_around(void) {
    mkdir("tree", 0700);
    mkdir("tree/a", 0700);
    close(create("tree/a/b"));
    ftw("tree", show_entry, 4);
    nftw("tree", show_slowly, 4, FTW_CHDIR | FTW_DEPTH);
    FTS* tree = fts_open((char*[]){"tree", NULL}, FTS_PHYSICAL, NULL);
    while (fts_read(tree) != NULL) {
    }
    fts_close(tree);
    glob_t found;
    printf("%d\n", glob("tree/*/*", 0, NULL, &found) == 0 && found.gl_pathc == 1);
    struct dirent** entries;
    printf("%d %d\n", scandir("tree", &entries, NULL, NULL), scandirat(AT_FDCWD, "tree/a", &entries, NULL, NULL));
    printf("%d %d\n", realpath("tree/a/b", NULL) != NULL, canonicalize_file_name("tree/a/b") != NULL);
    printf("%d %d\n", euidaccess("tree/a/b", R_OK), eaccess("tree/none", R_OK));
    printf("%d %d %d\n", utime("tree/a/b", NULL), utimes("tree/a/b", NULL), mkfifo("pipe", 0600));
}

int main(void) {
    transfer();
    choose_buffers();
    look_around();
    return 0;
}
