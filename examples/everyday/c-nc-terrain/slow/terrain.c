#include <math.h>
#include <netcdf.h>
#include <stdio.h>
#include <stdlib.h>

#define NY 1200
#define NX 600
#define CHECK(e) do { int s_ = (e); if (s_) { fprintf(stderr, "%s\n", nc_strerror(s_)); exit(1); } } while (0)

static float height(size_t j, size_t i) { return 800 * sinf(0.01f * i) * cosf(0.013f * j) + 0.2f * j; }

int main(void)
{
    int nc, dims[2], var;
    CHECK(nc_create("terrain.nc", NC_NETCDF4, &nc));
    CHECK(nc_def_dim(nc, "y", NY, &dims[0]));
    CHECK(nc_def_dim(nc, "x", NX, &dims[1]));
    CHECK(nc_def_var(nc, "height", NC_FLOAT, 2, dims, &var));
    CHECK(nc_enddef(nc));
    for (size_t j = 0; j < NY; j++) {
        for (size_t i = 0; i < NX; i++) {
            size_t at[2] = {j, i};
            float h = height(j, i);
            CHECK(nc_put_var1_float(nc, var, at, &h));
        }
    }
    CHECK(nc_close(nc));
    return 0;
}
