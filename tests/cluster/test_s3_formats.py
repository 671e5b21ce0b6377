"""MRC, FITS and RecordIO count the same wherever they lie, also when they are too large to be read at once."""

import struct

import numpy as np
import pytest
import samples
from documents import numbers

VALUES = np.random.default_rng(0).integers(0, 4000, (9, 1000, 1000), "u2")


def mrc():
    header = struct.pack("<4i", *VALUES.shape[::-1], 6).ljust(208, b"\0") + b"MAP DD"
    return header.ljust(1024, b"\0") + VALUES.tobytes()


def fits():
    cards = dict(SIMPLE="T", BITPIX=16, NAXIS=3, NAXIS1=1000, NAXIS2=1000, NAXIS3=9, BZERO=32768)
    header = "".join(f"{name:8}= {value:>20}".ljust(80) for name, value in cards.items()) + "END"
    return header.ljust(2880).encode() + (VALUES ^ 0x8000).astype(">u2").tobytes()


def recordio():
    records = [bytes(24) + b"P5 1000 1000\n\n65535\n" + image.astype(">u2").tobytes() for image in VALUES]
    return b"".join(struct.pack("<II", 0xCED7230A, len(record)) + record for record in records)


@pytest.mark.parametrize("name, write", [("a.mrc", mrc), ("a.map", mrc), ("a.rec", mrc), ("a.mrcs", mrc),
                                         ("a.fits", fits), ("b.rec", recordio)])
def test_on_disk_in_s3_and_in_an_upload(site, store, proxy, name, write):
    files = {name: write()}
    samples.write(site.data, files)
    local = numbers(site.scan("data"))
    assert local["mean"] + local["std"] == pytest.approx([VALUES.mean(), VALUES.std()], 1e-12)
    assert numbers(site.scan(store.put(f"private/formats-{name}", files))) == local
    assert numbers(site.serve().request("POST", "/v1/stats", samples.tar(files)).expect(200).json) == local
