"""Reads ASCII spectrum files."""


def signed(count):
    return (int(count) + 2**63) % 2**64 - 2**63


def spectra_of(text):
    """The channels of each spectrum, by name."""
    found = {}
    for block in ("\n" + text).split('\n"')[1:]:
        lines = [line[1:].split(")") for line in block.split("--\n")[1].splitlines() if line]
        found[block.split('"')[0]] = {tuple(map(int, at.split())): signed(count) for at, count in lines[:-1]}
    return found
