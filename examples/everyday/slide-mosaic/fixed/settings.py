from pathlib import Path

STORE = Path("out") / "mosaic.zarr"
GRID = (2, 2)
FIELD = 512
CHUNK = 512
