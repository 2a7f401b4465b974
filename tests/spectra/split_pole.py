"""split_pole.py EVENTS SPECTRA: decodes the CAEN digitisers' hits in built events, and compares the spectra."""

import struct
import sys
from collections import Counter, defaultdict
from pathlib import Path

from spectra.spectrum_files import spectra_of


def hits_of(body):
    """The energy and the time of each channel."""
    hits, at = {}, 4
    while at < len(body):
        source, size = struct.unpack_from("<II", body, at + 8)
        hit = at + 20 + 28
        if size == 62:
            time, channel, _, energy, extras, more = struct.unpack_from("<QHIIII", body, hit + 8)
            hits[channel + 16 * source] = energy, time + (extras & 0x1FF) * 2e-3 * (more >> 2 & 1)
        elif size == 58:
            channel, time, energy = struct.unpack_from("<IQI", body, hit + 8)
            hits[channel + 16 * source] = energy, time
        at += 20 + size
    return hits


data, expected = Path(sys.argv[1]).read_bytes(), defaultdict(Counter)
while data:
    size, kind = struct.unpack_from("<II", data)
    hits = hits_of(data[28:size]) if kind == 30 else {}
    data = data[size:]
    if max(hits, default=0) > 63:
        continue
    for channel, (energy, _) in hits.items():
        expected[f"PSD_PHA_e.{channel:02}"][energy,] += energy < 65536
        if channel in (29, 52):
            expected[str(channel)][int(16384 * energy / 16383),] += energy < 16383
    if 29 in hits and 52 in hits and abs(difference := hits[29][1] - hits[52][1]) < 4000:
        expected["dT"][int(2001 * (difference + 4000) / 8000),] += 1

got = {name: channels for name, channels in spectra_of(Path(sys.argv[2]).read_text()).items() if channels}
assert got == {name: dict(+channels) for name, channels in expected.items() if +channels}
assert sum(sum(channels.values()) for channels in got.values()) > 100
print("done")
