from pathlib import PurePath

from hypothesis import given, settings
from hypothesis import strategies as st

from apps.vault.importing.renames import Sighting, follow

PATHS = [f"/{folder}/{name}" for folder in "ab" for name in "xyz"]
TREES = st.dictionaries(st.sampled_from(PATHS), st.sampled_from("1234"))


def moves_between(before, after):
    old = {path: Sighting(PurePath(path), content) for path, content in before.items()}
    new = {path: Sighting(PurePath(path), content) for path, content in after.items()}
    moves = follow(
        gone=[old[path] for path in old if path not in new],
        adrift=[],
        edited={old[it]: new[it] for it in old if it in new and before[it] != after[it]},
        new=[new[path] for path in new if path not in old],
        folders_in_use=[it.path.parent for it in new.values()],
    )
    return {str(then.path): str(now.path) for then, now in moves.items()}


@settings(derandomize=True, max_examples=500, deadline=None)
@given(TREES, TREES)
def test_no_two_documents_share_a_file_and_no_path_in_use_loses_its_document(before, after):
    moves = moves_between(before, after)
    places = [moves.get(path, path) for path in before]
    assert len(set(places)) == len(places)
    assert before.keys() & after.keys() <= set(places)
    assert all(before[path] != after.get(path) for path in moves)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.permutations(PATHS), st.integers(1, len(PATHS)))
def test_any_shuffle_of_names_is_followed(shuffled, count):
    wanted = dict(zip(PATHS[:count], shuffled, strict=False))
    moves = moves_between({it: it for it in wanted}, {new: old for old, new in wanted.items()})
    assert moves == {old: new for old, new in wanted.items() if old != new}


def test_identical_files_go_to_the_nearest_name():
    before = {"/a/x": "1", "/b/x": "1", "/c/y": "1"}
    after = {"/c/z": "1", "/new/b/x": "1"}
    assert moves_between(before, after) == {"/b/x": "/new/b/x", "/c/y": "/c/z"}


def test_a_namesake_with_other_content_is_no_move():
    assert moves_between({"/a/README": "1"}, {"/b/README": "2"}) == {}
