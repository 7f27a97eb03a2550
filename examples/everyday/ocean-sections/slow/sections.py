# heat content along each zonal section
import netCDF4 as nc4

RHO_CP = 4.1e6
DZ = 25.0
CACHE_BYTES = 1000000   # keep memory down on the login node

src = nc4.Dataset('hydro.nc')
temp = src.variables['thetao']
temp.set_var_chunk_cache(size=CACHE_BYTES)

for j in range(len(src.dimensions['lat'])):
    section = temp[:, j, :]
    print(j, '%.6e' % (RHO_CP * DZ * section.sum(axis=0).mean()))

src.close()
