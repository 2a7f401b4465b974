"""spectcl_answers.py OURS THEIRS READ: every spectrum that SpecTcl wrote is muster's too, but for its known faults.

READ is what muster made of reading THEIRS.
"""

import re
import sys
from pathlib import Path

from spectra.spectrum_files import spectra_of

FAULTS = {
    r"ps\.(ratio|chain)": "it rounds a pseudo's inputs to 32 bits",
    r"[GH]\.gb\..*": "its gb gate uses only the first two parameters",
    r"fold\.gd\.gs\..*": "its gs fold on a gd removes the wrong parameter",
    r"S\.moves": "its strip chart moves its window differently",
    r"live\.g2x": "its live projection of a g2 takes every other parameter",
}

ours, theirs, read = (spectra_of(Path(path).read_text()) for path in sys.argv[1:])
differing = sorted(name for name, channels in theirs.items() if ours.get(name) != channels)
unexplained = [name for name in differing if not any(re.fullmatch(pattern, name) for pattern in FAULTS)]
assert not unexplained, unexplained
assert all(any(re.fullmatch(pattern, name) for name in differing) for pattern in FAULTS)
assert len(theirs) - len(differing) > 290, (len(theirs), len(differing))
assert read == theirs
print("done")
