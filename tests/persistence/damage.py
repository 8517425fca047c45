"""Ways to damage a saved model. Most renew the checksum, to reach the checks behind it."""

import json
from hashlib import sha256
from io import BytesIO
from zipfile import ZipFile

import numpy as np

ODD_VALUES = [None, True, -1, 0, 1, 2, 7, 2**31, 2**70, 0.5, 1e300, "", "x", [], [0], {"dict": []}]
ODD_VALUES += [{"float": "nan"}, {"tuple": []}, {"array": 0}, {"array": 1}, {"foreign": 0}]


def entries_of(content):
    with ZipFile(BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries, renew_checksum=True):
    if renew_checksum:
        digests = [
            sha256(data).digest() for name, data in entries.items() if "checksum" not in name
        ]
        entries = entries | {"checksum.sha256": sha256(b"".join(digests)).hexdigest()}
    content = BytesIO()
    with ZipFile(content, "w") as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return content.getvalue()


def npy_bytes(array):
    content = BytesIO()
    np.save(content, array)
    return content.getvalue()


def pick(rng, options):
    return options[rng.integers(len(options))]


def damage_bytes(content, rng):
    data = bytearray(content)
    for position in rng.integers(len(data), size=rng.integers(1, 4)):
        data[position] ^= 1 << rng.integers(8)
    return bytes(data)


def damage_array(content, rng):
    entries = entries_of(content)
    name = pick(rng, [name for name in entries if name.endswith(".npy")])
    array = np.atleast_1d(np.load(BytesIO(entries[name])))
    changes = [
        lambda: array[:-1],
        lambda: array[..., :-1],
        lambda: array[:0],
        lambda: array[::-1],
        lambda: array.T,
        lambda: array[None],
        lambda: array.ravel(),
        lambda: np.concatenate([array, array]),
        lambda: np.zeros_like(array),
        lambda: np.ones(array.shape, pick(rng, ["?", "i1", "u2", "i8", "f4", "f8", "U1"])),
        *[lambda: _with_odd_entry(array, rng)] * 8,
    ]
    return zipped(entries | {name: npy_bytes(pick(rng, changes)())})


def _with_odd_entry(array, rng):
    changed = array.copy()
    odd = pick(rng, [-1, 0, 3, 200, 65535, 2**31 - 1, -(2.0**62), 1e300, np.nan, np.inf])
    if changed.size:
        with np.errstate(all="ignore"):
            changed.flat[rng.integers(changed.size)] = np.array(odd).astype(array.dtype)
    return changed


def damage_json(content, rng):
    entries = entries_of(content)
    header = json.loads(entries["model.json"])
    parent, key = pick(rng, list(_places(header["model"])))
    if rng.random() < 0.25:
        del parent[key]
    else:
        parent[key] = pick(rng, ODD_VALUES)
    return zipped(entries | {"model.json": json.dumps(header).encode()})


def _places(node):
    if isinstance(node, dict | list):
        for key in node if isinstance(node, dict) else range(len(node)):
            yield node, key
            yield from _places(node[key])


DAMAGES = [damage_bytes, damage_array, damage_json]
