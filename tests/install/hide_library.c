// For LD_AUDIT: the loader finds no library whose path holds the text of the variable HIDDEN.
#define _GNU_SOURCE
#include <link.h>
#include <stdlib.h>
#include <string.h>

unsigned la_version(unsigned version) {
    return version;
}

char* la_objsearch(const char* name, uintptr_t* cookie, unsigned flag) {
    const int is_path = flag != LA_SER_ORIG || strchr(name, '/') != NULL;
    return is_path && strstr(name, getenv("HIDDEN")) != NULL ? "/nonexistent/library" : (char*)name;
}
