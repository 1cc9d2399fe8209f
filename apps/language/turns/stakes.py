"""Questions that deserve a deeper look: a decision, or one on the asker's own past work."""

from apps.language.patterns import any_of, read_ends
from apps.language.remembering import remembered

_HIGH_STAKES = any_of(
    r"(?:should|shall|must|ought) (?:i|we)\b",
    r"(?:decide|deciding|decision|choose between|pros and cons|trade-?offs?|worth it)\b",
    r"(?:compare|comparison|analy[sz]e|analysis of|evaluate|assess)\b",
    r"(?:^|you |to |me )research\b",
    r"(?:i|we)(?:'m|'re| am| are)? (?:about to|going to|planning to|thinking of|considering)\b",
    r"(?:i|we) (?:sign|commit|resign|quit|invest|terminate|sue)\b",
    r"(?:contradict\w*|inconsistent|conflicts? with)\b",
)
_OWN_WORK = any_of(
    r"(?:did|have|had) (?:i|we)\b",
    r"(?:i|we)(?:'ve| have| had)? (?:already |once |previously )?"
    r"(?:wrote|written|decided|agreed|discussed|planned|drafted|noted|chose|said|worked on)\b",
    r"(?:remind me|where (?:i|we) left off)\b",
    r"^(?:what|when|where|who|which|how much|how many)(?:'s| is| are| was| were) (?:my|our)\b",
    r"(?:my|our) (?:earlier|previous|last|past|original)\b",
)


@remembered
def is_high_stakes(question: str) -> bool:
    """A decision, a commitment, a contradiction, or a call to research, compare or analyse."""
    return bool(_HIGH_STAKES.search(read_ends(question)))


@remembered
def recalls_own_work(question: str) -> bool:
    return bool(_OWN_WORK.search(read_ends(question)))
