import csv
import json
from pathlib import Path

import pytest

import muster


def rows_of(path):
    return list(csv.reader(Path(path).read_text().splitlines()))[1:]


def test_tweets_gives_the_commands_answers(command):
    command("gen", "tweets", "--size", "1M", "--out", "t.json")
    command("tweets", "t.json", "--places", "t.places.json", "--top", "5", "--out", "out")
    answers = muster.tweets(Path("t.json"), "t.places.json", top=5, threads=3)
    assert [[f"#{rank}", str(author), str(n)] for rank, author, n in answers.authors] == rows_of("out/task1.csv")
    assert [[code, str(n)] for code, _, n in answers.cities] == rows_of("out/task2.csv")
    assert [list(map(str, row)) for row in answers.places] == rows_of("out/places.csv")
    by_city = [[str(row[1]), code, str(n)] for row in answers.travellers for code, n in row[-1].items()]
    assert by_city and sorted(by_city) == sorted(rows_of("out/task3_1.csv"))


def test_friends_gives_the_commands_lists(command):
    command("gen", "graph", "--users", "500", "--out", "g.txt")
    pairs = muster.friends("g.txt", memory="1M")
    lines = [f"[{a}, {b}]:" + "".join(f" {id}" for id in mutual) for a, b, _, mutual in pairs]
    assert lines == command("friends", "g.txt").splitlines()
    assert [",".join(map(str, row)) for row in muster.friends(["g.txt"], suggest=2)] == (
        command("friends", "g.txt", "--suggest", "2").splitlines()[1:])
    counts = muster.friends("g.txt", count=True)
    assert "".join(map("{} {}\n".format, counts.columns, *counts)) == command("friends", "g.txt", "--count")


@pytest.mark.parametrize("ids", [("=a b", "c,\\d", "é"), (-3, -2, 5), (1, 2, 2**64 - 1)])
def test_friends_keeps_ids_as_they_are(ids):
    a, b, c = ids
    Path("-g.txt").write_text(f"{a}\t{b}\n{a}\t{c}\n{b}\t{c}\n")
    options = {"separator": "tab", "header": False}
    assert muster.friends("-g.txt", **options).fetchall() == [(a, b, 1, [c]), (a, c, 1, [b]), (b, c, 1, [a])]
    assert muster.friends("-g.txt", pair=(a, b), **options).fetchall() == [(a, b, 1, [c])]


def test_plan_gives_the_commands_figures(command):
    command("gen", "meters", "--out", "m.csv")
    expected = json.loads(command(*"plan m.csv --key region --key region,period --workers 2,8 --json".split()))
    table = muster.plan("m.csv", ["region", "region,period"], [2, 8])
    assert table.fetchall() == [tuple(choice[name] for name in table.columns) for choice in expected]


@pytest.fixture
def spectra(command):
    pytest.importorskip("numpy")
    if "spectra" not in command("--help"):
        pytest.skip("built without spectra")
    command("gen", "events", "--size", "1M", "--out", "run.evt")
    Path("save.tcl").write_text("""spectrum all s {event.raw.00 event.raw.01} {{0 4096 8}}
        spectrum tall 2 {event.raw.00 event.raw.01} {{0 4096 4} {0 4096 16}}
        start; while {$RunState} { vwait RunState }
        swrite -format json run.json raw.00 tall all""")
    command("spectra", "run.tcl", "save.tcl", "--source", "run.evt", "--batch", "--no-rc", "--out", "run.spec")
    return muster.read_spectra("run.spec")


def test_spectra_are_the_histograms_of_their_events(spectra):
    import numpy
    events = muster.sql('SELECT "event.raw.00" x, "event.raw.01" y FROM read_events(?) WHERE x + y < 1e9', ["run.evt"])
    x, y = numpy.array(events.fetchall()).T
    counts, *edges = spectra["tall"].to_numpy()
    assert counts.sum() > 0 and (counts == numpy.histogram2d(x, y, edges)[0]).all()
    assert numpy.asarray(spectra["all"]).shape == (2, 8)
    for name, spectrum in muster.read_spectra("run.json").items():
        assert spectrum.axes == spectra[name].axes and (spectrum.values() == spectra[name].values()).all()
    Path("cut.spec").write_bytes(Path("run.spec").read_bytes()[:300])
    with pytest.raises(muster.Error, match="cut.spec"):
        muster.read_spectra("cut.spec")


def test_mplhep_plots_spectra(spectra, unsanitized):
    pytest.importorskip("matplotlib").use("Agg")
    mplhep = pytest.importorskip("mplhep")
    from uhi.typing.plottable import PlottableHistogram
    assert isinstance(spectra["raw.00"], PlottableHistogram)
    [artists] = mplhep.histplot(spectra["raw.00"])
    assert (artists.stairs.get_data().values == spectra["raw.00"].values()).all()
    assert mplhep.hist2dplot(spectra["tall"]).pcolormesh.get_array().shape == (16, 4)
