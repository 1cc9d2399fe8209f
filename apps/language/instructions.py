"""Whether a client's instructions set a task to do on each message, or only give a persona."""

from apps.language.normalize import fold_prose
from apps.language.patterns import any_of
from apps.language.sentences import sentences

_ENDING = r"(?:e|es|y|ies|s|ing|ying)?\b"
_TRANSFORM = (
    r"(?:translat|classif|categori[sz]|extract|label|tag|rewrit|rephras|paraphras|summari[sz]"
    rf"|proofread|convert|transcrib|transliterat|redact|anonymi[sz]){_ENDING}"
)
# An assistant may also be told to do these on its way to an answer.
_EXAMINE = (
    r"(?:correct|moderat|rat|scor|grad|detect|identif|determin|analy[sz]|pars|repeat|echo|rout"
    rf"|turn|fix){_ENDING}"
)
_THE_MESSAGE = (
    r"(?:(?:the|each|every|any|all|this|their|my|incoming) (?:\w+'s |given |following |next )?"
    r"(?:messages?|inputs?|texts?|quer(?:y|ies)|questions?|sentences?|prompts?|tickets?|reviews?)"
    r"|user (?:messages?|inputs?|texts?)|the following|everything|whatever|what (?:the user|i)"
    r"|sentiment|intent|entities)\b"
)
_TASK = any_of(
    rf"{_TRANSFORM}(?: \S+){{0,6}}? {_THE_MESSAGE}",
    r"(?:^|job is to |task is to |you |that |who |which )(?:only |always )?"
    r"(?:translate|classify|categori[sz]e|extract|proofread|paraphrase|transcribe)s?\b",
    r"(?:you are|you're|act as) an? (?:(?!for |at |of )\S+ ){0,4}?"
    r"(?:translator|classifier|extractor|proofreader|summari[sz]er|parser|tagger"
    r"|filter|detector|converter|(?:translation|classification|extraction) \w+)\b",
    r"(?:reply|respond|answer|output|return) (?:only |just )?(?:with |in )?(?:only |just )?"
    r"(?:an? |one |the |valid |a single )(?:word|label|category|json|number|translation)\b",
    r"^(?:do not|don't|never) (?:answer|reply to|respond to) (?:the (?:\w+'s )?|any )?"
    r"(?:questions?|messages?|it)\W*(?:$|[,;]|only|just)",
    r"(?:übersetze|klassifiziere|extrahiere|traduis|classe[rz]?\b|traduce|traduzca|clasifica)",
)
# "Never translate the user's message" and "translate the text if asked" set no task.
_NOT_ALWAYS = any_of(
    rf"(?:do not|don't|never|without|may|can) (?:\w+ )?{_TRANSFORM}",
    r"(?:if|when|unless) (?:\w+ ){0,2}(?:asks?|asked|requests?|requested|needed|necessary)\b",
    r"(?:and|then) (?:answer|reply|respond|help)\b(?! (?:only )?with)",
    r"before (?:answering|replying)",
)
_PERHAPS_A_TASK = any_of(rf"{_EXAMINE}(?: \S+){{0,2}}? {_THE_MESSAGE}")
_PERSONA = any_of(r"(?:you are|you're|your name is|act as|you work (?:for|at)|you represent)\b")


def sets_a_task(instructions: str) -> bool | None:
    """None where the words do not tell."""
    said = [fold_prose(sentence) for sentence in sentences(instructions)]
    always = [sentence for sentence in said if not _NOT_ALWAYS.search(sentence)]
    if any(map(_TASK.search, always)):
        return True
    is_persona = any(map(_PERSONA.search, said))
    if any(map(_PERHAPS_A_TASK.search, always)):
        return None if is_persona else True
    return False if is_persona or not said else None
