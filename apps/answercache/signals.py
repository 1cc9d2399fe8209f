from django.dispatch import Signal

# An encyclopedia entry was called wrong. Sent inside the transaction that records it.
# Arguments: article_id, user_id (None for the judge), comment, now.
article_disputed = Signal()

# A user called a text wrong. Arguments: user_id, digests (see `quality.rejection`), now.
text_rejected = Signal()

# What else have staff written near a question? Arguments: query, versions, domain, libraries.
# Each receiver returns a list of `lookup.curated.Curated`.
curated_wanted = Signal()

# Which library passages bear on a question? Arguments: libraries, query.
# The one receiver returns their digest, as in `types.LibraryBasis`.
library_digest_wanted = Signal()

# A cited passage has new text, which is to be checked against its entry. Arguments: passage_id.
passage_changed = Signal()
