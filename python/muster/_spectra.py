"""Saved spectra, as the plottable histograms of the Unified Histogram Interface: https://uhi.readthedocs.io."""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib import import_module
from typing import Any, NamedTuple

from muster import _core
from muster._arguments import Path
from muster._errors import Error
from muster._listener import Listener

_MOST_CHANNELS = 2**28


class Traits(NamedTuple):
    circular: bool = False
    discrete: bool = False


class Axis:
    """Channels of equal width. As a sequence, it has the low and high edge of each."""

    traits = Traits()

    def __init__(self, low: float, high: float, bins: int, label: str) -> None:
        self.low, self.high, self.bins, self.label = low, high, bins, label

    def _edge(self, channel: Any) -> Any:
        return self.low + channel * (self.high - self.low) / self.bins

    @property
    def edges(self) -> Any:
        """A NumPy array, with one more than there are channels."""
        return self._edge(import_module("numpy").arange(self.bins + 1))

    def __len__(self) -> int:
        return self.bins

    def __getitem__(self, index: int) -> tuple[float, float]:
        channel = range(self.bins)[index]
        return self._edge(channel), self._edge(channel + 1)

    def __iter__(self) -> Iterator[tuple[float, float]]:
        return map(self.__getitem__, range(self.bins))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Axis) and (self.low, self.high, self.bins) == (other.low, other.high, other.bins)

    def __repr__(self) -> str:
        return f"Axis({self.low:g}, {self.high:g}, {self.bins}, {self.label!r})"


class Spectrum:
    """Counts on one or two axes. Its arrays are NumPy's, and are indexed by x, then y."""

    kind = "COUNT"

    def __init__(self, name: str, axes: tuple[Axis, ...], channels: bytes) -> None:
        self.name, self.axes, self._channels = name, axes, channels

    def values(self) -> Any:
        numpy = import_module("numpy")
        channels = numpy.frombuffer(self._channels, [("x", "u4"), ("y", "u4"), ("count", "i8")])
        shape = [axis.bins for axis in self.axes]
        if shape[0] * (shape + [1])[1] > _MOST_CHANNELS:
            raise Error(f"{self.name} has over {_MOST_CHANNELS:,} channels, the limit")
        values = numpy.zeros(shape)
        values[(channels["x"], channels["y"])[:len(shape)]] = channels["count"]
        return values

    def counts(self) -> Any:
        return self.values()

    def variances(self) -> Any:
        """Those of Poisson counts."""
        return self.values()

    def to_numpy(self) -> tuple[Any, ...]:
        """The counts and the edges of each axis, as numpy.histogram and histogram2d give them."""
        return self.values(), *(axis.edges for axis in self.axes)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.values().astype(dtype or float, copy=False)

    def __repr__(self) -> str:
        return f"<muster.Spectrum {self.name!r} on {' and '.join(map(repr, self.axes))}>"


def read_spectra(path: Path) -> dict[str, Spectrum]:
    """The spectra of an ASCII or JSON file by their names. As in sread, a repeated name gains _0, _1 and so on."""
    spectra: dict[str, Spectrum] = {}
    copies: dict[str, int] = {}
    if b"\0" in os.fsencode(path):
        raise Error(f"the path {path!r} holds a NUL character")
    with Listener(quiet=True) as listener:
        saved = _core.read_spectra(os.fsencode(path))
    for saved_name, described, channels, lacks_y_limits in saved:
        name = saved_name
        while name in spectra:
            copies[saved_name] = copies.get(saved_name, -1) + 1
            name = f"{saved_name}_{copies[saved_name]}"
        if lacks_y_limits:
            listener.warn(f"SpecTcl did not save the y limits of {name}, so that axis is in channels")
        # A file without limits has equal ones.
        axes = (Axis(low, high if low < high else low + bins, bins, ", ".join(names))
                for low, high, bins, names in described)
        spectra[name] = Spectrum(name, tuple(axes), channels)
    return spectra
