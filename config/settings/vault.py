from config import env

MAX_FILE_MB = env.integer("MAX_FILE_MB", 50, low=1)
MAX_UNPACKED_MB = env.integer("MAX_UNPACKED_MB", 250, low=1)
MAX_PAGES = env.integer("MAX_PAGES", 5000, low=1)
EXTRACTION_SECONDS = env.integer("EXTRACTION_SECONDS", 300, low=1)
EXTRACTION_MEMORY_MB = env.integer("EXTRACTION_MEMORY_MB", 2048, low=128)
