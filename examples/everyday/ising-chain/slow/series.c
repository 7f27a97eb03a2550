#include <unistd.h>
#include "series.h"

static void commit(FILE *fp)
{
    fflush(fp);
    fsync(fileno(fp));
}

void series_add(FILE *fp, int sweep, double m)
{
    fprintf(fp, "%d %.6f\n", sweep, m);
    commit(fp);
}

void series_close(FILE *fp)
{
    fclose(fp);
}
