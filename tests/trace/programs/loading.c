// Depends on who calls the loader, and on an old version of a function. With PLUG_IN, it is what the program loads.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef PLUG_IN

int answer(void) {
    return 42;
}

#else

char* old_realpath(const char* path, char* out);
#ifdef __x86_64__
__asm__(".symver old_realpath, realpath@GLIBC_2.2.5");
#else
#define old_realpath(path, out) (errno = EINVAL, (char*)NULL)
#endif

int main(void) {
    // Only the program's own search path has it.
    void* plug_in = dlopen("libplug-in.so", RTLD_NOW);
    printf("%d\n", plug_in == NULL ? 0 : ((int (*)(void))dlsym(plug_in, "answer"))());
    // The first behind the program is the one that it calls.
    printf("%d\n", dlsym(RTLD_NEXT, "puts") == (void*)puts);
    // That version allocates no result.
    printf("%d\n", old_realpath(".", NULL) == NULL && errno == EINVAL);
    return 0;
}

#endif
