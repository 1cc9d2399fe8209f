from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal


@dataclass(frozen=True)
class Period:
    name: str
    span: Literal["hour", "day"]
    length: int

    def starts(self, now: datetime) -> list[datetime]:
        """The last of these hours or days is the one under way."""
        hour = now.astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        last = hour if self.span == "hour" else hour.replace(hour=0)
        step = timedelta(hours=1 if self.span == "hour" else 24)
        return [last - step * back for back in reversed(range(self.length))]

    def label(self, start: datetime) -> str:
        return f"{start:%H:%M}" if self.span == "hour" else f"{start.day} {start:%b}"


PERIODS = {
    "24h": Period("24 hours", "hour", 24),
    "7d": Period("7 days", "day", 7),
    "30d": Period("30 days", "day", 30),
    "90d": Period("90 days", "day", 90),
    "1y": Period("12 months", "day", 365),
}
DEFAULT_PERIOD = "7d"
