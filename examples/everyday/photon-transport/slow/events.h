#include <stdio.h>

typedef struct {
    int id, scatters;
    float depth, mu;
} event_t;

FILE* events_open(const char* path);
void events_put(FILE* fp, const event_t* ev);
