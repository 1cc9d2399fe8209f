from config import env

# Which role drives the agent. With "none", the fixed plan always does the research.
RESEARCH_MODEL = env.text("RESEARCH_MODEL", "main").lower()
if RESEARCH_MODEL not in {"main", "fast", "none"}:
    env.reject("RESEARCH_MODEL", "main, fast or none")

RESEARCH_MAX_STEPS = env.integer("RESEARCH_MAX_STEPS", 10, low=2, high=10)
RESEARCH_TOKEN_BUDGET = env.integer("RESEARCH_TOKEN_BUDGET", 20_000, low=1000)
RESEARCH_SECONDS = env.number("RESEARCH_SECONDS", 60.0, low=0.1)
