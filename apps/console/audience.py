"""Who is served an encyclopedia entry, found by looking its question up."""

from apps.answercache.citing.selectors import is_withheld
from apps.answercache.lookup.explain import trial_lookup
from apps.answercache.models import AnswerCache
from apps.chat.stages.look_up import tiers_by_priority
from apps.encyclopedia.models import Entry, Status
from apps.providers.query import Query


def describe_decision(done: str, entry: Entry) -> str:
    return f"{done}. It is served to {audience_of(entry)}."


def audience_of(entry: Entry) -> str:
    """Completes "It is served to"."""
    if entry.status == Status.RETIRED:
        return "nobody"
    if not entry.is_shared:
        return "its asker only" if entry.owner_id else "nobody until it is approved or shared"
    if is_withheld(entry.passage_ids):
        return "nobody, since a passage that it cites has changed or gone"
    hit = trial_lookup(_query_of(entry), entry.domain).find(tiers_by_priority())
    if hit is None:
        return "nobody, since the lookup does not admit it"
    if hit.article_id != entry.pk:
        kind = "encyclopedia" if hit.article_id else "FAQ"
        return f"nobody who asks this, since the {kind} entry “{hit.question[:100]}” comes first"
    return _readers(entry)


def _query_of(entry: Entry) -> Query:
    query = Query(entry.question)
    return query if entry.embedding is None else query.adopt(entry.embedding, entry.embedder)


def _readers(entry: Entry) -> str:
    """A user's own cached answer comes first. Only approving an entry outdates those."""
    own = AnswerCache.objects.filter(scope="user", is_valid=True, question_hash=entry.question_hash)
    exceptions = {
        "have no cached answer of their own": entry.status == Status.DRAFT or own.exists(),
        "have not reported it": entry.reports.filter(resolved_at=None).exclude(user=None).exists(),
    }
    clause = " and ".join(text for text, applies in exceptions.items() if applies)
    if entry.passage_ids:
        return f"readers of its sources who {clause}" if clause else "readers of its sources"
    return f"users who {clause}" if clause else "everyone"
