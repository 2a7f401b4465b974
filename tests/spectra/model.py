"""A naive model of every spectrum and gate type. Writes events.par, model.tcl and expected.txt into a folder."""

import itertools
import math
import random
import struct
import sys
from collections import Counter
from pathlib import Path

NAMES = list("abcdef") + ["bits", "time"]
GAMMAS = list("abcde")


def f32(value):
    return struct.unpack("f", struct.pack("f", value))[0]


def cell(axis, value):
    low, high, bins = f32(axis[0]), f32(axis[1]), axis[2]
    return 0 if value < low else 1 + int(bins * (value - low) / (high - low)) if value < high else bins + 1


def inside(points, x, y, band=False):
    x, y = f32(x), f32(y)
    points = [(f32(a), f32(b)) for a, b in points]
    crossings = sum(y < b and x >= a for a, b in (points[0], points[-1])) if band else 0
    for (x1, y1), (x2, y2) in zip(points, points[1:] + ([] if band else points[:1])):
        if min(y1, y2) <= y < max(y1, y2) and x >= min(x1, x2):
            crossings += x >= max(x1, x2) or f32(x1 + f32(f32(f32(x2 - x1) / f32(y2 - y1)) * f32(y - y1))) <= x
    return crossings % 2 == 1


def tcl(value):
    return "{" + " ".join(map(tcl, value)) + "}" if isinstance(value, (list, tuple)) else str(value)


def both(event, x, y):
    return x in event and y in event


def present(event, names):
    return [event[name] for name in names if name in event]


def in_slice(value):
    return f32(2.1) <= f32(value) < 7


def in_either_order(points, x, y, band=False):
    return inside(points, x, y, band) or inside(points, y, x, band)


def any_pair(event, points, band):
    return any(in_either_order(points, x, y, band) for x, y in itertools.combinations(present(event, GAMMAS), 2))


def bits(event):
    return int(event["bits"]) & 0xFFFFFFFF


STAR = [(1, 1), (5, 3), (9, 1), (9, 6), (5.3, 4.1), (4, 9), (1, 6)]
BOX = [(2, 2), (6, 2), (6, 5), (2, 5)]
LOW, HIGH = [(1, 2), (4, 3), (8, 1)], [(9, 7), (5, 9.1), (2, 6)]
GATES = {
    "slice": ("s", ["a", [7, 2.1]], lambda e: "a" in e and in_slice(e["a"])),
    "star": ("c", ["a", "b", STAR], lambda e: both(e, "a", "b") and inside(STAR, e["a"], e["b"])),
    "box": ("c", ["c", "f", BOX], lambda e: both(e, "c", "f") and inside(BOX, e["c"], e["f"])),
    "low": ("b", ["a", "b", LOW], lambda e: both(e, "a", "b") and inside(LOW, e["a"], e["b"], True)),
    "high": ("b", ["a", "b", HIGH], lambda e: both(e, "a", "b") and inside(HIGH, e["a"], e["b"], True)),
    "between": ("c2band", ["low", "high"], lambda e: both(e, "a", "b") and inside((LOW + HIGH)[::-1], e["a"], e["b"])),
    "gslice": ("gs", [[2.1, 7], GAMMAS], lambda e: any(map(in_slice, present(e, GAMMAS)))),
    "gcontour": ("gc", [STAR, GAMMAS], lambda e: any_pair(e, STAR, False)),
    "gband": ("gb", [LOW, GAMMAS], lambda e: any_pair(e, LOW, True)),
    "not": ("-", ["star"], lambda e: not passes("star", e)),
    "and": ("*", ["not", "slice"], lambda e: passes("not", e) and passes("slice", e)),
    "or": ("+", ["and", "box"], lambda e: passes("and", e) or passes("box", e)),
    "all": ("*", [], lambda e: True),
    "none": ("+", [], lambda e: False),
    "true": ("T", [], lambda e: True),
    "false": ("F", [], lambda e: False),
    "equal": ("em", ["bits", "0x15"], lambda e: "bits" in e and bits(e) == 0x15),
    "has": ("am", ["bits", "05"], lambda e: "bits" in e and bits(e) & 5 == 5),
    "outside": ("nm", ["bits", 15], lambda e: "bits" in e and bits(e) | 15 == 0xFFFFFFFF),
}


def passes(gate, event):
    return GATES[gate][2](event)


X, Y = (0.1, 9.7, 12), (0, 8, 16)
PAIRS = [("a", "b"), ("c", "f")]
COLUMNS = [["a", "b"], ["c"], ["d", "e", "f"]]
# Each gives the points that an event fills.
SPECTRA = {
    "1": ("a", [X], lambda e: [(v,) for v in present(e, "a")]),
    "2": (["a", "b"], [X, Y], lambda e: [(e["a"], e["b"])] if both(e, "a", "b") else []),
    "s": (GAMMAS, [Y], lambda e: [(i, e[p]) for i, p in enumerate(GAMMAS) if p in e]),
    "b": ("bits", [(2, 20, 18)], lambda e: [(i,) for i in range(32) if "bits" in e and bits(e) >> i & 1]),
    "g1": (GAMMAS, [Y], lambda e: [(v,) for v in present(e, GAMMAS)]),
    "g2": (GAMMAS, [X, Y], lambda e: itertools.combinations(present(e, GAMMAS), 2)),
    "gd": ([["a", "b"], list("cde")], [X, Y], lambda e: itertools.product(present(e, "ab"), present(e, "cde"))),
    "gs": (COLUMNS, [X], lambda e: [(i, v) for i, column in enumerate(COLUMNS) for v in present(e, column)]),
    "m2": (list("abcf"), [Y, X], lambda e: [(e[x], e[y]) for x, y in PAIRS if both(e, x, y)]),
    "2dmproj": ([list("abcf"), "y", ["star", "box"]], [X],
                lambda e: [(e[y],) for (x, y), gate in zip(PAIRS, ["star", "box"]) if passes(gate, e)]),
}


def folded(event, fold, kind):
    """The event as each fill of a fold sees it."""
    names = [name for name in GAMMAS if name in event]
    if fold == "gslice":
        left_out = [[name] for name in names if in_slice(event[name])]
    else:
        shape = (STAR, False) if fold == "gcontour" else (LOW, True)
        left_out = [pair for pair in itertools.combinations(names, 2)
                    if in_either_order(shape[0], event[pair[0]], event[pair[1]], shape[1])]
        if kind == "gd":
            left_out = [(x, y) for x in "ab" for y in "cde"
                        if both(event, x, y) and inside(shape[0], event[x], event[y], shape[1])]
    return [{name: value for name, value in event.items() if name not in out} for out in left_out]


def listing(name, axes, counts):
    """As model.tcl prints it."""
    def within(key, axis):
        return 1 <= key[axis] <= axes[axis][2]
    channels = [tcl([index - 1 for index in key] + [counts[key]]) for key in sorted(counts, key=lambda key: key[::-1])
                if counts[key] and all(within(key, axis) for axis in range(len(axes)))]
    outliers = [sum(count for key, count in counts.items()
                    if key[axis] == edge * (axes[axis][2] + 1) and (len(axes) == 1 or within(key, 1 - axis)))
                for edge in (0, 1) for axis in range(len(axes))]
    return f"{name} {' '.join(map(str, outliers))}: {' '.join(channels)}\n"


def strip_chart(events):
    low, counts = 0, [0] * 16
    for event in events:
        if both(event, "time", "bits") and passes("not", event):
            if event["time"] < low:
                low, counts = event["time"], [0] * 16
            while event["time"] >= low + 256:
                low, counts = low + 64, counts[4:] + [0] * 4
            counts[int((event["time"] - low) / 16)] += int(event["bits"])
    return listing("strip", [(0, 256, 16)], {(i + 1,): count for i, count in enumerate(counts)})


def random_event(rng, number):
    edges = [f32(X[0]) + i * (f32(X[1]) - f32(X[0])) / X[2] for i in range(X[2] + 1)] + [2.1, f32(2.1), 5.3, 9.1]
    # Stretches of full and of sparse events, for the vector code and the scalar.
    chance = [1, 0.7, 0.1][number // 200 % 3]
    event = {name: rng.choice([rng.randrange(-2, 22) / 2, rng.randrange(-2, 22) / 2, rng.uniform(-1, 11),
                               rng.choice(edges), math.nextafter(rng.choice(edges), -1),
                               rng.choice([math.nan, math.inf, -math.inf, 8, 0, 4, 5])])
             for name in "abcdef" if rng.random() < chance}
    if rng.random() < 0.8:
        event["bits"] = rng.choice([0x15, rng.randrange(64), rng.randrange(1 << 22), -rng.randrange(40), 21.9])
        event["time"] = number % 1100 + rng.randrange(3)
    return event


def item(kind, body):
    return struct.pack("<III", 12 + len(body), kind, 4) + body


def main(folder, seed):
    rng = random.Random(seed)
    events = [random_event(rng, number) for number in range(1800)]
    data = item(32768, struct.pack("<I", len(NAMES)) + b"".join(
        struct.pack("<I", 7 * i) + name.encode() + b"\0" for i, name in enumerate(NAMES)))
    data += b"".join(item(32770, struct.pack("<QI", number, len(event)) + b"".join(
        struct.pack("<Id", 7 * NAMES.index(name), value) for name, value in event.items()))
        for number, event in enumerate(events))

    script = [f"gate {name} {kind} {tcl(description)}" for name, (kind, description, _) in GATES.items()]
    cases = [(kind, gate, None) for kind in SPECTRA for gate in ("true", "not")]
    cases += [("g1", gate, None) for gate in GATES if gate not in ("true", "not")]
    cases += [(kind, "not", fold) for kind in ("g1", "g2", "gd") for fold in ("gslice", "gcontour", "gband")]
    expected = {"strip": strip_chart(events)}
    script += ["spectrum strip S {time bits} {{0 256 16}}", "applygate not strip"]
    for kind, gate, fold in cases:
        name = f"{kind}-{gate}-{fold}"
        parameters, axes, points = SPECTRA[kind]
        script += [f"spectrum {name} {kind} {tcl(parameters)} {tcl(axes)}", f"applygate {gate} {name}"]
        script += [f"fold -apply {fold} {name}"] if fold else []
        axes = [(0, len(parameters), len(parameters))] * (kind in ("s", "gs")) + axes
        seen = [view for event in events if passes(gate, event)
                for view in (folded(event, fold, kind) if fold else [event])]
        counts = Counter(tuple(map(cell, axes, point)) for event in seen for point in points(event))
        assert counts or gate in ("none", "false"), name
        expected[name] = listing(name, axes, counts)
    script += ["start", "vwait RunState", """foreach entry [specstats] {
      dict with entry { puts "$name $underflows $overflows: [scontents $name]" }
    }"""]

    (folder / "events.par").write_bytes(data)
    (folder / "model.tcl").write_text("\n".join(script))
    (folder / "expected.txt").write_text("".join(expected[name] for name in sorted(expected)))


main(Path(sys.argv[1]), int(sys.argv[2]))
