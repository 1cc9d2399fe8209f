from config import env

FAQ_FILE_MAX_BYTES = env.integer("FAQ_FILE_MAX_MB", 10, low=1) * 1024 * 1024
FAQ_REVIEW_DAYS = env.integer("FAQ_REVIEW_DAYS", 90, low=1, high=3650)
