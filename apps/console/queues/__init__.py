"""The review queues, most urgent first."""

from apps.console.queues import candidates, encyclopedia, faq

QUEUES = {
    queue.slug: queue
    for queue in (
        faq.FLAGGED,
        faq.AWAITING,
        candidates.CANDIDATES,
        faq.SUGGESTED,
        encyclopedia.DRAFTS,
        encyclopedia.REPORTED,
        faq.POORLY_ACCEPTED,
        faq.RARELY_USED,
        faq.IDLE,
        faq.DUE,
    )
}
