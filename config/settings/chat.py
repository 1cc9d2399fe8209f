from config import env

ASSISTANT_NAME = env.text("ASSISTANT_NAME", "OSQR")
MAX_QUESTION_CHARS = env.integer("MAX_QUESTION_CHARS", 32_000, low=1)
