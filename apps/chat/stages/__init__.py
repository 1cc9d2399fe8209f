"""The steps of `pipeline.py`, in order: understand, look up, scan, read, write, keep."""
