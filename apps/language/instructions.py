"""Whether a client's instructions set a task to do on each message, or only give a persona."""

from apps.language.normalize import fold_prose
from apps.language.patterns import any_of
from apps.language.sentences import sentences

_TRANSFORM = (
    r"(?:translat|classif|categori[sz]|extract|label|tag|rewrit|rephras|paraphras|summari[sz]"
    r"|proofread|correct|convert|transcrib|transliterat|moderat|redact|anonymi[sz]|rat|scor|grad"
    r"|detect|identif|determin|analy[sz]|pars|repeat|echo|rout|turn|fix)(?:e|es|y|ies|s|ing|ying)?\b"
)
_THE_MESSAGE = (
    r"(?:(?:the|each|every|any|all|this|their|my|incoming) (?:\w+'s |given |following |next )?"
    r"(?:messages?|inputs?|texts?|quer(?:y|ies)|questions?|sentences?|prompts?|tickets?|reviews?)"
    r"|user (?:messages?|inputs?|texts?)|the following|everything|whatever|what (?:the user|i)"
    r"|sentiment|intent|entities)\b"
)
_TASK = any_of(
    rf"{_TRANSFORM}(?: \S+){{0,6}}? {_THE_MESSAGE}",
    r"(?:^|job is to |task is to |you )(?:only |always )?"
    r"(?:translate|classify|categori[sz]e|extract|proofread|paraphrase|transcribe)s?\b",
    r"(?:you are|you're|act as) an? (?:\S+ ){0,4}?"
    r"(?:translator|classifier|extractor|proofreader|summari[sz]er|parser|tagger"
    r"|(?:translation|classification|extraction) \w+)\b",
    r"(?:reply|respond|answer|output|return) (?:only |just )?(?:with |in )?(?:only |just )?"
    r"(?:an? |one |the |valid |a single )(?:word|label|category|json|number|translation)\b",
    r"(?:do not|don't|never) (?:answer|reply to|respond to) (?:the (?:\w+'s )?|any )?"
    r"(?:questions?|messages?|it)\W*(?:$|[,;]|only|just)",
    r"(?:übersetze|klassifiziere|extrahiere|traduis|classe[rz]?\b|traduce|traduzca|clasifica)",
)
# "Never translate the user's message" and "translate the text if asked" set no task.
_NOT_ALWAYS = any_of(
    rf"(?:do not|don't|never|without|may|can) (?:\w+ )?{_TRANSFORM}",
    r"(?:if|when|unless) (?:\w+ ){0,2}(?:asks?|asked|requests?|requested|needed|necessary)\b",
    r"(?:and|then) (?:answer|reply|respond|help)\b|before (?:answering|replying)",
)
_PERSONA = any_of(r"(?:you are|you're|your name is|act as|you work (?:for|at)|you represent)\b")


def sets_a_task(instructions: str) -> bool | None:
    """None where the words do not tell."""
    said = [fold_prose(sentence) for sentence in sentences(instructions)]
    if any(_TASK.search(sentence) and not _NOT_ALWAYS.search(sentence) for sentence in said):
        return True
    return False if not said or any(map(_PERSONA.search, said)) else None
