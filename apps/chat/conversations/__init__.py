"""Turns as they are recorded, remembered, shown, judged and deleted."""
