#include <hdf5.h>
#include <stdio.h>
#include <stdlib.h>

#define N 32768

static void put_vectors(hid_t file, const char *name, const double *v) {
  hsize_t dims[2] = {N, 3}, max[2] = {H5S_UNLIMITED, 3};
  hsize_t chunk[2] = {16384, 3};
  hid_t space = H5Screate_simple(2, dims, max);
  hid_t dcpl = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(dcpl, 2, chunk);
  hid_t set = H5Dcreate2(file, name, H5T_NATIVE_DOUBLE, space, H5P_DEFAULT, dcpl, H5P_DEFAULT);
  if (H5Dwrite(set, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, v) < 0) exit(1);
  H5Dclose(set);
  H5Pclose(dcpl);
  H5Sclose(space);
}

int main(void) {
  static double v[N * 3];
  hid_t file = H5Fcreate("particles.h5", H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  for (int step = 0; step < 10; step++) {
    char name[32];
    for (int i = 0; i < N * 3; i++) v[i] = 0.9 * v[i] + drand48() - 0.5;
    snprintf(name, sizeof name, "velocity_%03d", step);
    put_vectors(file, name, v);
  }
  return H5Fclose(file) < 0;
}
