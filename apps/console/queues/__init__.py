"""The review queues, most urgent first."""

from apps.console.queues import candidates, encyclopedia, faq, sources

QUEUES = {
    queue.slug: queue
    for queue in (
        faq.FLAGGED,
        sources.CHANGED,
        faq.AWAITING,
        sources.PROPOSED,
        candidates.CANDIDATES,
        faq.SUGGESTED,
        encyclopedia.DRAFTS,
        encyclopedia.REPORTED,
        sources.CHANGED_IN_ARTICLES,
        faq.POORLY_ACCEPTED,
        faq.RARELY_USED,
        faq.IDLE,
        faq.DUE,
    )
}
