from config import env

CACHE_USER_LIMIT = env.integer("CACHE_USER_LIMIT", 500, low=1)
CACHE_GLOBAL_LIMIT = env.integer("CACHE_GLOBAL_LIMIT", 200, low=1)
CACHE_EXPIRY_DAYS = env.integer("CACHE_EXPIRY_DAYS", 90, low=1, high=36_500)
CACHE_RETIRE_CONFIDENCE = env.number("CACHE_RETIRE_CONFIDENCE", 0.3, high=1)
# Cosines between a cached question and a new passage, on the default embedder's scale. Over the
# first any answer is dropped. Over the second an answer made from the vault is, and the judge
# checks the others for a conflict.
CACHE_TOPIC_SIMILARITY = env.number("CACHE_TOPIC_SIMILARITY", 0.4, high=1)
CACHE_CONFLICT_SIMILARITY = env.number("CACHE_CONFLICT_SIMILARITY", 0.3, high=1)

# How long a lookup waits for the judge in all, and how long any one verdict may take.
JUDGE_SECONDS = env.number("JUDGE_SECONDS", 1.0, low=0.01)
LATE_JUDGE_SECONDS = max(JUDGE_SECONDS, env.number("LATE_JUDGE_SECONDS", 15.0, low=0.01))
# The share of served similar matches that may be wrong, and the share that is judged again.
ERROR_BUDGET = env.number("ERROR_BUDGET", 0.02, high=1)
AUDIT_SHARE = env.number("AUDIT_SHARE", 0.05, high=1)
FAQ_MODEL_PHRASINGS = env.flag("FAQ_MODEL_PHRASINGS", True)
