from apps.inventory.awareness import RelevantDocument
from apps.inventory.listing import count_of, long_date


def offer_prompt(documents: list[RelevantDocument]) -> str:
    if not documents:
        return "The documents that were offered have since been deleted."
    best = f"“{documents[0].title}” from {long_date(documents[0].uploaded_at)}"
    lead_in, them = (":", "it") if len(documents) == 1 else (", including", "them")
    return (
        f"You have {count_of(documents)} related to this{lead_in} {best}. "
        f"Would you like me to review {them}?"
    )
