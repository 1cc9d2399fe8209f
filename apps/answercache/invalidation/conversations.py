"""What becomes of the answers that were written in a conversation."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Q

from apps.answercache.models import AnswerCache, Audit, Flag, Phrasing, PhrasingKind
from apps.answercache.storing import evict
from apps.core.versions import lock_vault
from apps.language.normalize import question_hash


@transaction.atomic
def erase(
    *, user_id: int, conversation_id: UUID, asked: Collection[str], also: Collection[UUID] = ()
) -> None:
    """Its entries with their drafts, the entries in `also`, and the wordings that it left."""
    lock_vault(user_id)
    own = AnswerCache.objects.filter(user_id=user_id)
    evict(own.filter(Q(source_conversation_id=conversation_id) | Q(pk__in=also)))
    wordings = Phrasing.objects.filter(user_id=user_id).exclude(kind=PhrasingKind.QUESTION)
    wordings.filter(question_hash__in=map(question_hash, asked)).delete()
    Audit.objects.filter(user_id=user_id, question__in=asked).delete()
    Flag.objects.filter(user_id=user_id, question__in=asked).update(question="")


@transaction.atomic
def free(*, entry: AnswerCache, fingerprint: str) -> None:
    """Let an answer serve outside its conversation, unless another does already."""
    assert entry.user_id
    lock_vault(entry.user_id)
    valid = AnswerCache.objects.filter(user_id=entry.user_id, is_valid=True)
    same_key = valid.filter(question_hash=entry.question_hash, mode=entry.mode)
    if not same_key.filter(fingerprint=fingerprint).exists():
        same_key.filter(pk=entry.pk).update(fingerprint=fingerprint)
