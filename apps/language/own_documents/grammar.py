"""The English for "my documents" and for what is done with them, as pieces of patterns."""

FILES = r"(?:documents?|docs?|files?|pdfs?|uploads)"
DOCUMENTS = rf"(?:{FILES}|notes?)"
VAULT = r"(?:(?:knowledge )?vault|pkv|knowledge ?base)"
THINGS = rf"(?:{DOCUMENTS}|records|{VAULT})"

MY = r"(?:my|our)"
WE = r"(?:i|we)"
ALL_OF = r"(?:all (?:of )?)?"
THAT_I = rf"(?:that )?{WE}(?:'ve| have| just)?"

ABOUT = r"(?:about|on|regarding|concerning)\b"
ACCORDING_TO = r"(?:according to|based on|going by|as per)"
SAY = r"(?:says?|said|mentions?|states?|shows?|tells?(?: me| us)?|contains?|covers?)\b"
LOOK_IN = (
    r"(?:(?:look|search|go|read|dig) (?:through|into|in|at|over|across)"
    r"|search|check|consult|review|read|scan|query|use)"
)
