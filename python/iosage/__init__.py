"""IOSage diagnoses the I/O of HPC jobs from their Darshan logs and traces.

Each function does what the command of its name does, and its keywords are that command's options.
"""

from iosage import _native
from iosage._compare import Comparison, compare
from iosage._diagnose import Diagnosis, Job, diagnose, diagnose_all
from iosage._errors import Error, InputError, MissingFileError, UsageError
from iosage._explore import ComparedRuns, Exploration, explore, explore_runs
from iosage._fleet import Fleet, FleetStats
from iosage._read import Recording, read
from iosage._report import Batch, Report
from iosage._workflow import Workflow, workflow, workflow_all

__version__: str = _native.version
__all__ = [
    "Batch",
    "ComparedRuns",
    "Comparison",
    "Diagnosis",
    "Error",
    "Exploration",
    "Fleet",
    "FleetStats",
    "InputError",
    "Job",
    "MissingFileError",
    "Recording",
    "Report",
    "UsageError",
    "Workflow",
    "compare",
    "diagnose",
    "diagnose_all",
    "explore",
    "explore_runs",
    "read",
    "workflow",
    "workflow_all",
]

# Tracebacks and pickles then name iosage.InputError, whichever file holds it.
for _error in (Error, InputError, MissingFileError, UsageError):
    _error.__module__ = __name__
