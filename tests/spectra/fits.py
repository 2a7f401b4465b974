"""Fits seeded peaks with the program in MUSTER_COMMAND, and with SciPy."""

import os
import shlex
import subprocess
from pathlib import Path

import numpy as np
from scipy import optimize, stats

BINS, LOW, WIDTH = 200, 1000.0, 2.5
FWHM = np.sqrt(8 * np.log(2))
# The background at either end; each peak's centroid, FWHM and area; and the words that follow `peaks`.
CASES = [
    ((40, 10), [(1250, 20, 5000)], ""),
    ((0.3, 0.3), [(1100, 12, 150)], ""),
    ((5, 30), [(1300, 3, 4000)], "-find 1"),
    ((20, 20), [(1100, 15, 3000), (1240, 25, 9000), (1400, 10, 1500)], "-find 3"),
    ((10, 5), [(1240, 20, 8000), (1268, 20, 5000)], "-find 2"),
    ((10, 5), [(1240, 20, 8000), (1268, 20, 5000)], "-at {1265 1236}"),
]
ROUNDS = 20


def expected(values):
    counts, edges = np.linspace(values[0], values[1], BINS), LOW + WIDTH * np.arange(BINS + 1)
    for centroid, fwhm, area in np.reshape(values[2:], (-1, 3)):
        counts = counts + area * np.diff(stats.norm.cdf(edges, centroid, fwhm / FWHM))
    return counts


def fitted(jobs):
    script = "".join(f"spectrum s{i} 1 p {{{{{LOW} {LOW + WIDTH * BINS} {BINS}}}}}; set x -1\n"
                     f"foreach n {{{' '.join(map(str, counts))}}} {{channel -set s{i} [incr x] $n}}\n"
                     f"fit create f{i} s{i} 0 {BINS - 1} {words}; puts [join [lindex [fit list f{i}] 0 4]]\n"
                     for i, (counts, words) in enumerate(jobs))
    Path("fits.tcl").write_text(script)
    words = [*shlex.split(os.environ["MUSTER_COMMAND"]), "spectra", "fits.tcl", "--batch", "--quiet"]
    lines = subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    return [dict(zip(line.split()[::2], map(float, line.split()[1::2]))) for line in lines]


def check_peaks(rng, background, peaks, words):
    """Returns the pulls: how many stated errors each result is from the truth."""
    truth = np.array([*background, *np.ravel(peaks)], float)
    names = ["background_low", "background_high"] + [f"{name}{i + 1}" for i in range(len(peaks))
                                                     for name in ("centroid", "fwhm", "area")]
    samples = [rng.poisson(expected(truth)) for _ in range(ROUNDS)]
    results = fitted([(counts, "peaks " + words) for counts in samples])
    values, errors = (np.array([[result[name + end] for name in names] for result in results])
                      for end in ("", "_error"))
    for counts, ours, error in list(zip(samples, values, errors))[:3]:
        def cost(steps):
            return -stats.poisson.logpmf(counts, np.maximum(expected(truth + steps * error), 1e-9)).sum()
        best = optimize.minimize(cost, np.zeros(len(truth)), method="BFGS", jac="3-point")
        assert np.abs((ours - truth) / error - best.x).max() < 0.01, (words, ours, truth + best.x * error)
        # In units of the stated errors, the likelihood's curvature must give about 1.
        size = np.eye(len(truth)) * 0.01
        curvature = [[cost(best.x + a + b) - cost(best.x + a - b) - cost(best.x - a + b) + cost(best.x - a - b)
                      for a in size] for b in size]
        assert np.allclose(np.sqrt(np.diag(np.linalg.inv(np.array(curvature) / 4e-4))), 1, atol=0.25), words
    return ((values - truth) / errors)[:, 2:].ravel()


rng = np.random.default_rng(1)
pulls = np.concatenate([check_peaks(rng, *case) for case in CASES])
assert abs(pulls.mean()) < 0.15 and 0.9 < pulls.std() < 1.1 and np.abs(pulls).max() < 4.5, (pulls.mean(), pulls.std())

counts, channels = rng.poisson(expected([20, 20, 1250, 40, 9000])), np.arange(BINS)
line, bell = fitted([(counts, "linear"), (counts, "gaussian")])
assert np.allclose([line["slope"], line["offset"]], np.polyfit(channels, counts, 1))
theirs, _ = optimize.curve_fit(lambda x, base, height, at, sigma: base + height * np.exp(-((x - at) / sigma) ** 2 / 2),
                               channels, counts, [20, 500, 100, 7])
assert np.allclose([bell[name] for name in ("baseline", "height", "centroid")] + [abs(bell["sigma"])], theirs, 1e-4)
print("done")
