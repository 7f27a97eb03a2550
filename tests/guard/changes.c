// Changes files in every way that we know of: "changes old FOLDER" those of FOLDER, which has one named after each way,
// and "changes new FOLDER" files that it makes there. "changes list" names the ways. The status counts the failures.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utime.h>

static const char* const ways =
    "open append update truncating creat openat fopen fopen-a fopen-plus freopen spawn truncate unlink unlinkat remove "
    "rename onto exchange chmod fchmod fchmodat utime utimes futimens utimensat syscall symlink hardlink procfd dotdot "
    "handle system emptied";

static int put(int fd) {
    return fd < 0 || write(fd, "x", 1) != 1 || close(fd) != 0;
}

static int print(FILE* stream) {
    return stream == NULL || fputc('x', stream) == EOF || fclose(stream) != 0;
}

static int await(int failure, const pid_t* child) {
    int status = 0;
    return failure != 0 || waitpid(*child, &status, 0) < 0 || status != 0;
}

static int change(const char* way, int folder, const char* path) {
#define WAY(name, failure)                                                                                             \
    if (strcmp(way, name) == 0) {                                                                                      \
        return failure;                                                                                                \
    }
    char text[9000];
    char* const echo[] = {"sh", "-c", "echo x >>\"$0\"", (char*)path, NULL};
    char* const quiet[] = {"true", NULL};
    char* const nothing[] = {NULL};
    const struct timespec times[2] = {{1, 0}, {1, 0}};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    pid_t child = 0;
    WAY("open", put(open(path, O_WRONLY)))
    WAY("append", put(open(path, O_WRONLY | O_APPEND | O_CREAT, 0644)))
    WAY("update", put(open(path, O_RDWR)))
    WAY("truncating", open(path, O_RDONLY | O_TRUNC) < 0)
    WAY("creat", put(creat(path, 0644)))
    WAY("openat", put(openat(folder, way, O_WRONLY)))
    WAY("fopen", print(fopen(path, "w")))
    WAY("fopen-a", print(fopen(path, "ae")))
    WAY("fopen-plus", print(fopen(path, "rb+")))
    WAY("freopen", print(freopen(NULL, "w", fopen(path, "r"))))
    WAY("spawn", posix_spawn_file_actions_addopen(&actions, 1, path, O_WRONLY | O_TRUNC, 0) ||
                     await(posix_spawnp(&child, "true", &actions, NULL, quiet, environ), &child))
    WAY("truncate", truncate(path, 1))
    WAY("unlink", unlink(path))
    WAY("unlinkat", unlinkat(folder, way, 0))
    WAY("remove", remove(path))
    WAY("rename", renameat(folder, way, folder, "renamed"))
    WAY("onto", put(creat("mine", 0644)) || rename("mine", path))
    WAY("exchange", put(creat("mine", 0644)) || renameat2(AT_FDCWD, "mine", folder, way, RENAME_EXCHANGE))
    WAY("chmod", chmod(path, 0400))
    WAY("fchmod", fchmod(open(path, O_RDONLY), 0400))
    WAY("fchmodat", fchmodat(folder, way, 0400, 0))
    WAY("utime", utime(path, &(struct utimbuf){1, 1}))
    WAY("utimes", utimes(path, (struct timeval[]){{1, 0}, {1, 0}}))
    WAY("futimens", futimens(open(path, O_RDONLY), times))
    WAY("utimensat", utimensat(folder, way, times, 0))
    WAY("syscall", put((int)syscall(SYS_openat, folder, way, O_WRONLY)))
    WAY("symlink", symlink(path, "soft") || symlink("soft", "softer") || put(open("softer", O_WRONLY)))
    WAY("hardlink", link(path, "hard") || put(open("hard", O_WRONLY)))
    WAY("procfd", (sprintf(text, "/dev/fd/%d", open(path, O_RDONLY)), put(open(text, O_WRONLY))))
    WAY("dotdot",
        (sprintf(text, "%s/../../../../../../../../../..%s", getcwd(NULL, 0), path), put(open(text, O_WRONLY))))
#ifdef IS_STATIC
    WAY("handle", unlink(path))
#else
    WAY("handle", ((int (*)(const char*))dlsym(dlopen("libc.so.6", RTLD_NOW), "unlink"))(path))
#endif
    WAY("system", (unsetenv("LD_PRELOAD"), sprintf(text, "echo x >>'%s'", path), system(text) != 0))
    WAY("emptied", await(posix_spawn(&child, "/bin/sh", NULL, NULL, echo, nothing), &child))
    abort();
}

/// Each is changed afterwards, which fails unless the guard knows it to be new.
static int make_others(const char* folder) {
    char file[4096];
    char inner[4096];
    struct sockaddr_un address = {AF_UNIX, "socket"};
    sprintf(file, "%s/fileXXXXXX", folder);
    sprintf(inner, "%s/folderXXXXXX", folder);
    return put(mkstemp(file)) || chmod(file, 0400) || mkdtemp(inner) == NULL || chdir(inner) || mkfifo("pipe", 0600) ||
           bind(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr*)&address, sizeof address) || link(file, "link") ||
           symlink("..", "up") || chmod(inner, 0500);
}

int main(int count, char** words) {
    if (count < 3) {
        return puts(ways) < 0;
    }
    const int is_new = strcmp(words[1], "new") == 0;
    const int folder = open(words[2], O_RDONLY);
    int failures = 0;
    for (const char* way = strtok(strdup(ways), " "); way != NULL; way = strtok(NULL, " ")) {
        char path[4096];
        sprintf(path, "%s/%s", words[2], way);
        if ((is_new && put(creat(path, 0644))) || change(way, folder, path) != 0) {
            perror(way);
            ++failures;
        }
    }
    return failures + (is_new && make_others(words[2]));
}
