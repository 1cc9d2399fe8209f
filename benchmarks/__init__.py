import os

# As the program does for itself, and before numpy loads: its idle threads would spin, and be timed.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
