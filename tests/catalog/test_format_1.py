"""format-1.vi was written by the first release, and is never to be made again: every release must open it.

It holds three shipped files, as /music/NAME.opus, and /music/copy.opus, which is identical to jungle.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest

from vi_lib import Catalog
from vi_lib.catalog import CatalogError, kinds
from vi_lib.catalog.analysis import Request, analyse
from vi_lib.catalog.rows import unpack
from vi_lib.datasets import shipped
from vi_lib.versions.search.layout import ROWS

NAMES = ("greensleeves-folk", "greensleeves-piano", "jungle")


@pytest.fixture
def old(tmp_path):
    return Catalog(shutil.copy(Path(__file__).with_name("format-1.vi"), tmp_path))


def test_it_opens(old):
    table = old.list()
    assert list(table.track) == [f"/music/{name}.opus" for name in ("copy", *NAMES)]
    np.testing.assert_allclose(table.seconds, [60, 56.772, 62.884, 60], atol=0.01)
    assert old.remove("/music/copy.opus") and len(old) == 3


@pytest.mark.parametrize("kind", ["recordings", "versions"])
def test_it_answers_without_the_audio_unless_the_settings_have_changed(old, sql, sounds, kind):
    def ask():
        if kind == "recordings":
            return old.identify(sounds["greensleeves-folk"][160_000:240_000], sr=16000)
        return old.versions(sounds["greensleeves-folk"], sr=16000)

    if sql(old.path, f"SELECT DISTINCT identity FROM {kinds.TABLES[kind]}") == [(kinds.identity(kind),)]:
        assert ask().track[0] == "/music/greensleeves-folk.opus"
    else:
        with pytest.raises(CatalogError, match="Add them again"):
            ask()


def same_codes(new, stored):
    return new.shape == stored.shape and np.unpackbits((new ^ stored).view(np.uint8)).mean() < 0.01


def same_sketch(new, stored):
    # The voice may be retrained under one identity.
    new, stored = (np.delete(sketch, ROWS["voice"], axis=0).astype(int) for sketch in (new, stored))
    return new.shape == stored.shape and np.abs(new - stored).mean(axis=1).max() < 1


@pytest.mark.parametrize(
    ("kind", "part", "same"), [("recordings", "codes", same_codes), ("versions", "sketch", same_sketch)]
)
def test_an_analysis_that_has_changed_has_a_new_identity(old, sql, kind, part, same):
    path = shipped.manifest().set_index("name").path["greensleeves-folk"]
    analysis = analyse(Request(str(path), frozenset([kind])))
    identity, new = getattr(analysis, part)
    ((stored_identity, stored),) = sql(
        old.path,
        f"SELECT identity, data FROM {kinds.TABLES[kind]} JOIN tracks ON track = id "
        f"WHERE digest = x'{analysis.digest.hex()}'",
    )
    assert same(new, unpack(stored)) or identity != stored_identity


def test_adding_its_audio_from_a_new_place_brings_it_up_to_date(old, sounds):
    paths = shipped.manifest().set_index("name").path[list(NAMES)]
    assert repr(old.add(paths, jobs=1)) == "0 added, 3 moved"
    assert old.list()[["recordings", "versions"]].all(axis=None)
    assert Path(old.versions(paths["greensleeves-folk"]).track[0]) == paths["greensleeves-piano"]
    assert str(paths["jungle"]) in set(old.identify(sounds["jungle"], sr=16000).track)
