"""What a question's wording says about the asker's own documents. English only."""

import re

from apps.core.normalize import normalize

# A request stands at the start or the end; the middle of a long message is pasted text.
_EDGE_CHARS = 400

_THINGS = r"(?:notes?|documents?|docs?|files?|pdfs?|uploads|records|vault|pkv|knowledge base)"
_OWN = (
    rf"(?:(?:my|our) (?:(?!(?:and|or|to|for|of|in|on|the|a)\b)[\w-]+ ){{,2}}{_THINGS}"
    r"|(?:my|our|the) uploaded \w+"
    r"|the (?:\w+ ){1,2}(?:that )?(?:i|we)(?:'ve| have| just)? uploaded"
    rf"|what (?:i|we)(?:'ve| have)? uploaded)\b"
)
_READ = (
    r"(?:search|check|consult|review|read|scan|query|summari[sz]e|use|compare"
    r"|(?:look|search|go|read|dig) (?:through|in|into|at|over|across))"
)


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(rf"\b(?:{pattern})" for pattern in patterns))


# These hold whatever else the sentence asks.
_ATTRIBUTION = _any_of(
    rf"(?:according to|based on|going by|as per) {_OWN}",
    rf"(?:do|does|did|what) {_OWN} (?:say|said|mention|state|show|tell|contain|have (?:on|about))",
    r"what did (?:i|we) (?:decide|write|say|think|agree|conclude|note)(?: down)?"
    r" (?:about|on|regarding)\b",
    r"what (?:have (?:i|we)|(?:i|we)(?:'ve| have)?) (?:written|wrote|decided|noted) about\b",
)
# The verb is the assistant's to do, which it is not in "Why can't Excel read my file?".
_TO_THE_ASSISTANT = (
    r"(?:^|(?<=\w)(?:[,:]| ?[-–—]) ?|(?:you|you to|please|pls|and|then|now|just|also|first|go"
    r"|let's|quickly|carefully|ok|okay|yes|hey|hi|so) )"
)
_COMMAND = _any_of(
    rf"{_TO_THE_ASSISTANT}{_READ} (?:all )?(?:of )?{_OWN}",
    rf"{_TO_THE_ASSISTANT}look through my\b",
    rf"{_TO_THE_ASSISTANT}(?:check|search|consult) (?:my knowledge|(?:the )?vault)\b(?! of| about)",
    rf"^(?:in|from|using) {_OWN}",
)
_MENTION = _any_of(
    rf"{_OWN} (?:on|about|regarding|concerning)\b",
    rf"(?:in|from|using|across|among|by (?:check|search|read)ing) {_OWN}",
    r"(?:any|which|each|summary|overview|review|search|gist|contents?|points|themes)"
    rf" of (?:all )?{_OWN}",
)
# Advice and trouble reports mention files without asking what is in them.
_ADVICE = _any_of(
    r"(?:should|can|could) (?:i|we) (?:use|have|put|write|include|fit)\b",
    r"(?:best|good|right|easiest) \w+ (?:to|for)\b",
    r"(?:get rid of|won't|keep getting)\b",
    r"(?:safe|secure|private|supported|allowed) in (?:my|our) (?:knowledge )?vault$",
)
_MANAGE = (
    r"(?:upload|export|import|delete|remove|add|share|download|store|save|keep|put|move|rename"
    r"|organi[sz]e|back up|sync|encrypt|print|recover|restore|lost|protect)"
)
_ABOUT_THE_PRODUCT = _any_of(
    r"^(?:how|where) (?:(?:do|does|can|could|should|would|will) (?:i|we|you|one|it)|to)\b",
    r"^(?:what(?:'s| is) the \w+ way|is there a way|is it possible|what happens)\b",
    r"^who (?:else )?(?:can|has access)\b",
    r"^(?:write|create|generate) (?:me )?an? (?:\w+ )?(?:script|function|program|command|query)",
    rf"^(?:is|are|will|(?:how|where|why) (?:\w+ )?(?:is|are)) (?:the \w+ in )?{_OWN}",
    r"^(?:(?:why|when) )?(?:do|does|did|will) (?:you|it|this|\w+(?= (?:read|use|search|scan) ))\b"
    r"(?! (?:see|find|have|know))",
    rf"^(?:can|could|are) (?:you|it|\w+) (?:able to |also |really )?{_READ} (?:all )?{_OWN}$",
    r"^can (?:i|anyone|others|other \w+|staff)\b",
    rf"(?:^|(?:can|could|should) (?:i|we|you) |(?:want|need|like|trying) to |^i ){_MANAGE}\b",
    r"(?:size|limit|capacity|privacy|security|purpose|point) of (?:my|our) (?:knowledge )?vault",
)
_REFUSAL = _any_of(
    r"(?:don't|dont|do not|never|not(?! in\b)|without|no need to|stop|instead of|rather than)"
    rf" (?:(?:want|need) (?:you )?to )?(?:\w+ ){{,2}}(?:{_OWN}|through my)",
    rf"(?:ignore|ignoring|skip) {_OWN}",
)
_SENTENCE_END = re.compile(r"[.?!;] ")

_HIGH_STAKES = _any_of(
    r"(?:should|shall|must|ought) (?:i|we)\b",
    r"(?:decide|deciding|decision|choose between|pros and cons|trade-?offs?|worth it)\b",
    r"(?:compare|comparison|analy[sz]e|analysis of|evaluate|assess)\b",
    r"(?:^|you |to |me )research\b",
    r"(?:i|we)(?:'m|'re| am| are)? (?:about to|going to|planning to|thinking of|considering)\b",
    r"(?:i|we) (?:sign|commit|resign|quit|invest|terminate|sue)\b",
    r"(?:contradict\w*|inconsistent|conflicts? with)\b",
)
_OWN_WORK = _any_of(
    r"(?:did|have|had) (?:i|we)\b",
    r"(?:i|we)(?:'ve| have| had)? (?:already |once |previously )?"
    r"(?:wrote|written|decided|agreed|discussed|planned|drafted|noted|chose|said|worked on)\b",
    r"(?:remind me|where (?:i|we) left off)\b",
    r"^(?:what|when|where|who|which|how much|how many)(?:'s| is| are| was| were) (?:my|our)\b",
    r"(?:my|our) (?:earlier|previous|last|past|original)\b",
)


def asks_for_own_documents(question: str) -> bool:
    """A request to read them, which is consent. A question about the feature is not."""
    text = _edges(question)
    return not _REFUSAL.search(text) and any(map(_is_request, _SENTENCE_END.split(text)))


def refuses_own_documents(question: str) -> bool:
    return bool(_REFUSAL.search(_edges(question)))


def is_high_stakes(question: str) -> bool:
    """A decision, a commitment, a contradiction, or a call to research, compare or analyse."""
    return bool(_HIGH_STAKES.search(_edges(question)))


def recalls_own_work(question: str) -> bool:
    return bool(_OWN_WORK.search(_edges(question)))


def _is_request(sentence: str) -> bool:
    if _ATTRIBUTION.search(sentence):
        return True
    is_asked = _COMMAND.search(sentence) or (
        _MENTION.search(sentence) and not _ADVICE.search(sentence)
    )
    return bool(is_asked) and not _ABOUT_THE_PRODUCT.search(sentence)


def _edges(question: str) -> str:
    if len(question) > 2 * _EDGE_CHARS:
        question = f"{question[:_EDGE_CHARS]}. {question[-_EDGE_CHARS:]}"
    return normalize(question)
