import pandas as pd
import xarray as xr

T_BASE = 5.0


def degree_days(da, lat, lon):
    kelvin = da.sel(lat=lat, lon=lon, method="nearest").values
    return (kelvin - 273.15 - T_BASE).clip(min=0).sum() / 2


sites = pd.read_csv("sites.csv", index_col="site")
with xr.open_dataset("t2m_daily.nc") as ds:
    t2m = ds["t2m"].load()
    sites["gdd"] = [degree_days(t2m, s.lat, s.lon) for s in sites.itertuples()]
print(sites.round(1))
