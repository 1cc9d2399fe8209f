"""Questions whose answer depends on the moment of asking."""

import re

from apps.language.patterns import tidied

_PERIOD = (
    r"(?:minute|hour|day|night|morning|afternoon|evening|week|weekend|fortnight|month|quarter|year"
    r"|season|semester|spring|summer|autumn|fall|winter|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
)
_RELATIVE_TO_NOW = re.compile(
    rf"""\b(?:
        today|tonight|tomorrow|yesterday|nowadays|currently|presently|lately|recently|upcoming
      | (?<!the\ )latest | the\ latest(?!\ (?:i|we|you|time|date)\b) | newest | most\ recent
      | recent\ (?:news|events|developments|changes|updates) | trending | breaking\ news | headlines
      | (?<!from\ )now(?!\ that)(?<!^now) | from\ now | these\ days | so\ far | to\ date | ytd
      | at\ (?:the|this)\ moment | at\ present
      | (?:this|next|last|past|coming)\ (?:(?:\d+|few|two|three|six)\ )?{_PERIOD}s?(?!\ of\b)
      | {_PERIOD}s?\ ago
      | (?<!electric\ )(?<!electrical\ )(?<!alternating\ )(?<!direct\ )(?<!ocean\ )current
        \ (?!(?:accounts?|assets?|liabilities|ratio|directory|working|flows?|in|and|is|of)\b)\w+
      | what\ (?:time|day|date|month|year)\ is\ it
      | what(?:\ is|'?s)\ the\ (?:time|date)(?=\W*$|\ in\b)
      | (?:days|weeks|months|how\ long)\ (?:is\ it\ |are\ there\ |left\ |are\ left\ )?(?:until|till)
        \ (?!(?:i|we|my|the|a|an|it)\b)\w+
      | (?:what(?:\ is|'?s)|how(?:\ is|'?s))\ the\ (?:weather|forecast|news) | weather\ forecast
      | is\ it\ (?:raining|snowing) | will\ it\ (?:rain|snow)
      | when(?:\ is|'?s)\ (?:the|my|our)\ next
      | (?:stock|share|bitcoin|gold)\ price(?=\W*$|\ of\b) | price\ of\ (?:bitcoin|gold|oil)
      | aujourd'hui|demain|maintenant|heute|gestern|jetzt|hoy|mañana|ayer|ahora|hoje|amanhã|ontem
      | oggi|domani|ieri|vandaag|сегодня|завтра|вчера|сейчас
    )\b | 今天|明天|昨天|现在|最新|今日|明日|昨日|오늘|내일|어제""",
    re.VERBOSE,
)
# Words of time that do not point at the moment of asking.
_TIMELESS = re.compile(
    r"""\b(?:(?:million|billion|thousand)\ years\ ago | (?:least|most)\ recently\ used | now\(\)
    | the\ last\ (?:day|week|month|year)\ (?:to|i\ can)
    )""",
    re.VERBOSE,
)
# The way to get what is current does not change with it.
_ASKS_FOR_A_METHOD = re.compile(r"how (?:(?:do|can|should) (?:i|you|we)|to) ")
_OF_A_METHOD = re.compile(r"\b(?:current|latest|newest|most recent|to date)\b")


def is_time_relative(question: str) -> bool:
    text = tidied(question.lower())
    if _ASKS_FOR_A_METHOD.match(text):
        text = _OF_A_METHOD.sub("", text)
    return _RELATIVE_TO_NOW.search(_TIMELESS.sub("", text)) is not None
