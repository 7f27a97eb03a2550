#include <stdlib.h>
#include "events.h"

FILE *events_open(const char *path)
{
    FILE *fp = fopen(path, "wb");
    if (!fp) { perror(path); exit(1); }
    return fp;
}

void events_put(FILE *fp, const event_t *ev)
{
    if (fwrite(ev, sizeof *ev, 1, fp) != 1) { perror("events"); exit(1); }
}
