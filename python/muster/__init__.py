"""SQL and graph jobs on very large files, on threads or MPI ranks, in bounded memory. docs/python.md is the guide."""

from muster._core import version as __version__
from muster._errors import Error, MusterWarning
from muster._jobs import Part, Tweets, friends, plan, sql, tweets
from muster._ranks import rank, size
from muster._result import Report, Result
from muster._spectra import Axis, Spectrum, read_spectra

__all__ = ["Axis", "Error", "MusterWarning", "Part", "Report", "Result", "Spectrum", "Tweets", "__version__", "friends",
           "plan", "rank", "read_spectra", "size", "sql", "tweets"]
