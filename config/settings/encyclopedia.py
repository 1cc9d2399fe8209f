from config import env

# The tiers of Layer 1 are tried from the highest priority down. One at or under the fallback's
# priority is never tried, so the answer is computed instead.
PRIORITY_EXACT = env.number("PRIORITY_EXACT", 1.0, high=1)
PRIORITY_CANONICAL = env.number("PRIORITY_CANONICAL", 0.98, high=1)
PRIORITY_SIMILAR = env.number("PRIORITY_SIMILAR", 0.95, high=1)
PRIORITY_DRAFT = env.number("PRIORITY_DRAFT", 0.93, high=1)
PRIORITY_FALLBACK = env.number("PRIORITY_FALLBACK", 0.0, high=1)

# The integrity score that an answer needs to become a draft, and that a draft needs to be served.
DRAFT_WRITE_GATE = env.number("DRAFT_WRITE_GATE", 0.95, high=1)
DRAFT_SERVE_GATE = env.number("DRAFT_SERVE_GATE", 0.93, high=1)
# Staff see a draft that its asker did not share once this many users have asked its question.
DRAFT_REVIEW_ASKERS = env.integer("DRAFT_REVIEW_ASKERS", 3, low=2)

ENCYCLOPEDIA_IMPORT_ROWS = env.integer("ENCYCLOPEDIA_IMPORT_ROWS", 2000, low=1)
ENCYCLOPEDIA_IMPORT_MB = env.integer("ENCYCLOPEDIA_IMPORT_MB", 10, low=1)
