// Each form of read and write, in known numbers. With _FORTIFY_SOURCE some become the checked forms.
#define _GNU_SOURCE
#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

static char data[4096];
static volatile size_t hundred = 100;

static void direct(void) {
    const struct iovec halves[] = {{data, 50}, {data + 50, 50}};
    const int fd = open("direct.dat", O_RDWR | O_CREAT | O_TRUNC, 0644);
    // More than a lane holds.
    for (int i = 0; i < 30000; ++i) {
        assert(write(fd, data, 100) == 100);
    }
    assert(writev(fd, halves, 2) == 100);
    assert(pwrite(fd, data, 100, 700) == 100);
    assert(pwritev(fd, halves, 2, 800) == 100);
    assert(pwritev2(fd, halves, 2, 900, 0) == 100);
    assert(fsync(fd) == 0 && fdatasync(fd) == 0);
    assert(lseek(fd, 200, SEEK_SET) == 200);
    assert(read(fd, data, hundred) == 100);
    assert(readv(fd, halves, 2) == 100);
    assert(pread(fd, data, hundred, 5000) == 100);
    assert(preadv(fd, halves, 2, 6000) == 100);
    assert(pread(fd, data, hundred, 3000070) == 30);

    const int copy = openat(AT_FDCWD, "copy.dat", O_WRONLY | O_CREAT, 0644);
    assert(copy_file_range(fd, NULL, copy, NULL, 1000, 0) == 1000);
    assert(sendfile(copy, fd, NULL, 500) == 500);
    assert(close(copy) == 0 && close(fd) == 0);
}

static void buffered(void) {
    FILE* stream = fopen("stream.txt", "w+");
    for (int i = 0; i < 1000; ++i) {
        fprintf(stream, "%9d\n", i);
        fwrite("abcd", 2, 2, stream);
        fputs("efghi", stream);
        fputc('\n', stream);
    }
    // These are compiled into the program, and never reach the library but to flush.
    for (int i = 0; i < 10000; ++i) {
        putc_unlocked('x', stream);
    }
    rewind(stream);
    int number = -1;
    assert(fscanf(stream, "%d", &number) == 1 && number == 0);
    assert(fgetc(stream) == '\n');
    assert(fgets(data, (int)hundred, stream) != NULL);
    while (fread(data, 1, hundred, stream) > 0) {
    }
    assert(fclose(stream) == 0);
}

int main(void) {
    direct();
    buffered();
    return 0;
}
