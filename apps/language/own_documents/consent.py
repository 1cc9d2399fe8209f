"""Whether a turn asks for its writer's documents to be read, or forbids it. English only."""

import re

from apps.language.own_documents.grammar import (
    ABOUT,
    ACCORDING_TO,
    ALL_OF,
    LOOK_IN,
    MY,
    SAY,
    THAT_I,
    THINGS,
    VAULT,
    WE,
)
from apps.language.patterns import any_of, read_ends
from apps.language.remembering import remembered
from apps.language.sentences import sentences

_OWN = (
    rf"(?:{MY} (?:(?!(?:and|or|to|for|of|in|on|the|a)\b)[\w-]+ ){{,2}}{THINGS}"
    rf"|(?:{MY}|the) uploaded \w+|(?:the (?:\w+ ){{1,2}}|what ){THAT_I} uploaded)\b"
)
_READ = rf"(?:{LOOK_IN}|summari[sz]e|compare)"

# These hold whatever else the sentence asks.
_ATTRIBUTION = any_of(
    rf"{ACCORDING_TO} {_OWN}",
    rf"(?:do|does|did|what) {_OWN} (?:{SAY}|have {ABOUT})",
    rf"what did {WE} (?:decide|write|say|think|agree|conclude|note)(?: down)? {ABOUT}",
    rf"what (?:have {WE}|{WE}(?:'ve| have)?) (?:written|wrote|decided|noted) about\b",
)
# The verb is the assistant's to do, which it is not in "Why can't Excel read my file?".
_TO_THE_ASSISTANT = (
    r"(?:^|(?<=\w)(?:[,:]| ?[-–—]) ?|(?:you|you to|please|pls|and|then|now|just|also|first|go"
    r"|let's|quickly|carefully|ok|okay|yes|hey|hi|so) )"
)
_COMMAND = any_of(
    rf"{_TO_THE_ASSISTANT}{_READ} {ALL_OF}{_OWN}",
    rf"{_TO_THE_ASSISTANT}look through my\b",
    rf"{_TO_THE_ASSISTANT}(?:check|search|consult) (?:my knowledge|(?:the )?vault)\b(?! of| about)",
    rf"^(?:in|from|using) {_OWN}",
)
_MENTION = any_of(
    rf"{_OWN} {ABOUT}",
    rf"(?:in|from|using|across|among|by (?:check|search|read)ing) {_OWN}",
    r"(?:any|which|each|summary|overview|review|search|gist|contents?|points|themes)"
    rf" of (?:all )?{_OWN}",
)
# Advice and trouble reports mention files without asking what is in them.
_ADVICE = any_of(
    rf"(?:should|can|could) {WE} (?:use|have|put|write|include|fit)\b",
    r"(?:best|good|right|easiest) \w+ (?:to|for)\b",
    r"(?:get rid of|won't|keep getting)\b",
    rf"(?:safe|secure|private|supported|allowed) in {MY} {VAULT}$",
)
_MANAGE = (
    r"(?:upload|export|import|delete|remove|add|share|download|store|save|keep|put|move|rename"
    r"|organi[sz]e|back up|sync|encrypt|print|recover|restore|lost|protect)"
)
_ABOUT_THE_PRODUCT = any_of(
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
    rf"(?:size|limit|capacity|privacy|security|purpose|point) of {MY} {VAULT}",
)
_REFUSAL = any_of(
    r"(?:don't|dont|do not|never|not(?! in\b)|without|no need to|stop|instead of|rather than)"
    rf" (?:(?:want|need) (?:you )?to )?(?:\w+ ){{,2}}(?:{_OWN}|through my)",
    rf"(?:ignore|ignoring|skip) {_OWN}",
)
# Only as an order: "What if I don't use it?" is on the subject, and not on the documents.
_REFUSAL_OF_THOSE = re.compile(
    r"(?:^|[.,;:!?] |\b(?:please|but) )(?:don't|dont|do not|never|stop|no need to)"
    r" (?:(?:re-?)?read|open|search|check|consult|look|quot|us)(?:e|ing)?(?: (?:at|in|into))?"
    rf" (?:it|them|that|this|those|these|the {THINGS})\b"
    rf"|\bwithout \w+ing (?:at )?(?:the|that|those) {THINGS}\b|^stop$"
)
# Every request above holds one of these, and most questions hold none.
_MAY_ASK = any_of(rf"{MY}\b", VAULT, "uploaded", rf"what (?:did |have )?{WE}\b")
# A clause is read by itself, also after a "no." that the splitter takes for "number".
_CLAUSE_END = re.compile(r"(?:[?!;]|\.\.|(?<=\bno)\.) ")


@remembered
def asks_for_own_documents(question: str) -> bool:
    """A request to read them, which is consent. A question about the feature is not."""
    text = read_ends(question)
    if not _MAY_ASK.search(text):
        return False
    # Capitals tell the splitter where a sentence starts, and people type without them.
    found = sentences(text.title())
    clauses = (part for each in found for part in _CLAUSE_END.split(each.lower().rstrip(".?!")))
    return not _REFUSAL.search(text) and any(map(_is_request, clauses))


@remembered
def refuses_own_documents(question: str) -> bool:
    return bool(_REFUSAL.search(read_ends(question)))


def refuses_more_reading(follow_up: str) -> bool:
    """After an answer from documents, they are also "it" or "that file"."""
    return refuses_own_documents(follow_up) or bool(_REFUSAL_OF_THOSE.search(read_ends(follow_up)))


def _is_request(sentence: str) -> bool:
    if _ATTRIBUTION.search(sentence):
        return True
    is_asked = _COMMAND.search(sentence) or (
        _MENTION.search(sentence) and not _ADVICE.search(sentence)
    )
    return bool(is_asked) and not _ABOUT_THE_PRODUCT.search(sentence)
