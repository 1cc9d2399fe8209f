from apps.core.versions import bump_shared, read_versions
from apps.encyclopedia import index
from apps.encyclopedia.models import Entry, Status
from apps.providers import registry
from apps.providers.query import Query
from tests.encyclopedia.factories import QUESTION, canonical

GYM, POOL = "Where is the gym?", "How deep is the pool?"


def found(question):
    version = read_versions(None).encyclopedia
    shared = index.load(version, registry.embedder().id, Status.CANONICAL, "")
    return [Entry.objects.get(pk=pk).question for pk in shared.nearest(Query(question), 0.99, 3)]


def test_a_change_reads_only_the_vectors_that_are_new(db, monkeypatch):
    canonical(QUESTION), canonical(GYM)
    assert found(GYM) == [GYM]
    read, from_binary = [], index.from_binary
    monkeypatch.setattr(index, "from_binary", lambda it: read.append(it) or from_binary(it))

    Entry.objects.filter(question=GYM).update(question=POOL, embedding=Query(POOL).vector)
    bump_shared("encyclopedia")

    assert [found(each) for each in (QUESTION, GYM, POOL)] == [[QUESTION], [], [POOL]]
    assert len(read) == 1
