// Calls on names, some of them failing. It prints each result and errno.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SHOW(call)                                                                                                     \
    do {                                                                                                               \
        errno = 77;                                                                                                    \
        const long result = (long)(call);                                                                              \
        printf("%s = %ld, errno %d\n", #call, result, errno);                                                          \
    } while (0)

int main(void) {
    char* volatile nowhere = (char*)8;
    char text[64];
    struct stat status;
    struct statx extended;
    struct statfs space;
    int fd = -1;
    int folder = -1;
    void* memory = NULL;
    DIR* listing = NULL;
    SHOW(mkdir("d", 0755));
    SHOW(mkdir("d", 0755));
    SHOW(folder = open("d", O_RDONLY | O_DIRECTORY));
    SHOW(mkdirat(folder, "e", 0755));
    SHOW(mknod("d/node", S_IFREG | 0644, 0));
    SHOW(mknodat(folder, "node2", S_IFREG | 0644, 0));
    SHOW(close(creat("d/f", 0644)));
    SHOW(fd = openat(folder, "f", O_RDWR));
    SHOW(ftruncate(fd, 8192));
    SHOW(fcntl(fd, F_GETFL));
    SHOW(stat("d/f", &status) + lstat("d/f", &status) + fstat(fd, &status) + fstatat(folder, "f", &status, 0));
    SHOW(statx(folder, "f", 0, STATX_SIZE, &extended));
    SHOW(statfs("d", &space) + fstatfs(fd, &space));
    SHOW(setxattr("d/f", "user.a", "1", 1, 0) + lsetxattr("d/f", "user.a", "1", 1, 0) +
         fsetxattr(fd, "user.a", "1", 1, 0));
    SHOW(getxattr("d/f", "user.a", text, 9) + lgetxattr("d/f", "user.a", text, 9) + fgetxattr(fd, "user.a", text, 9));
    SHOW(listxattr("d/f", text, 64) + llistxattr("d/f", text, 64) + flistxattr(fd, text, 64));
    SHOW((memory = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 4096)) != MAP_FAILED);
    SHOW(munmap(memory, 4096));
    SHOW(close(socket(AF_UNIX, SOCK_STREAM, 0)));
    SHOW((listing = opendir("d/e")) != NULL && readdir(listing) && readdir(listing) && !readdir(listing));
    SHOW(closedir(listing));
    SHOW(open("d/missing", O_RDONLY));
    SHOW(fopen("d/missing", "r") != NULL);
    SHOW(stat(nowhere, &status));
    SHOW(rename("d/missing", nowhere));
    SHOW(read(fd, nowhere, 10));
    SHOW(write(folder, text, 1));
    SHOW(read(999, text, 1));
    SHOW(rename("d/f", "d/g") + renameat(folder, "g", folder, "h"));
    SHOW(unlink("d/h") + unlinkat(folder, "node", 0) + unlink("d/node2") + rmdir("d/e") + rmdir("d"));
    return 0;
}
