"""The library passages that staff's entries cite, and entries that a model proposed from them."""

from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from apps.language.citations import Source, place_of


class PassageState(models.TextChoices):
    CURRENT = "current"
    CHANGED = "changed"
    GONE = "gone"


class Finding(models.TextChoices):
    """What a changed passage means for the entry's answer."""

    HOLDS = "holds"
    CONTRADICTED = "contradicted"
    UNCLEAR = "unclear"


class CitedPassage(models.Model):
    """A passage as it read when it was chosen. Citing newer text makes a new row.

    Entries and their revisions hold only these ids, so the text is erased in one place.
    Write it through `citing`, which holds the library's lock.
    """

    entry_id = models.UUIDField(null=True, db_index=True, help_text="Set when it is first cited.")
    is_article = models.BooleanField(default=False, help_text="The entry is the encyclopedia's.")
    is_cited = models.BooleanField(default=False, help_text="By the entry as it now stands.")
    number = models.PositiveSmallIntegerField(help_text="Of its marker, such as [1].")

    document = models.ForeignKey(
        "vault.Document", null=True, on_delete=models.SET_NULL, related_name="+"
    )
    chunk_id = models.BigIntegerField(null=True, help_text="Where it began when last found.")
    heading = models.TextField(blank=True)
    page = models.PositiveIntegerField(null=True)
    excerpt = models.TextField(blank=True)
    before = models.TextField(blank=True, help_text="The few words that led up to it.")
    after = models.TextField(blank=True, help_text="The few words that came next.")
    created_at = models.DateTimeField(default=timezone.now)

    state = models.CharField(max_length=8, choices=PassageState, default=PassageState.CURRENT)
    successor = models.OneToOneField(
        "self",
        null=True,
        on_delete=models.SET_NULL,
        related_name="predecessor",
        help_text="What stands in its place, if it has changed and anything does.",
    )
    changed_at = models.DateTimeField(null=True, help_text="A check is for one such moment.")
    finding = models.CharField(max_length=16, choices=Finding, blank=True)
    reason = models.TextField(blank=True)

    class Meta:
        default_permissions = ()
        constraints = [
            models.CheckConstraint(
                condition=Q(is_cited=False) | Q(entry_id__isnull=False),
                name="cited_passages_have_an_entry",
            ),
            models.CheckConstraint(
                condition=~Q(state="gone") | Q(document=None, excerpt="", heading="", reason=""),
                name="gone_passages_hold_no_text",
            ),
        ]

    def __str__(self) -> str:
        return f"[{self.number}] {self.place}"

    @property
    def library(self) -> str:
        return self.document.user.held_library.name if self.document else ""

    @property
    def place(self) -> str:
        if self.document is None:
            return "A document that is gone"
        within = place_of(self.document.title, self.heading, self.document.path, self.page)
        return f"{self.library}: {within}"

    @property
    def with_heading(self) -> str:
        return f"{self.heading}\n\n{self.excerpt}".strip()

    @property
    def obstacle(self) -> str:
        """Why it keeps its entry from being served. Empty if it does not."""
        if self.document is None:
            return "its document is gone"
        if not self.document.searchable:
            return "its document is being replaced"
        if self.state == PassageState.CURRENT or self.finding == Finding.HOLDS:
            return ""
        return self.reason or "the new text has not been checked yet"

    def as_citation(self) -> dict[str, Any]:
        assert self.document is not None
        now = self.successor or self
        return Source(
            number=self.number,
            document_id=self.document.pk,
            title=self.document.title,
            page=now.page,
            excerpt=now.excerpt,
            heading=now.heading,
            path=self.document.path_or_name,
            library=self.library,
        ).as_citation()


class FaqProposal(models.Model):
    """Nothing serves it. Accepting it makes an FAQ entry."""

    passage = models.OneToOneField(CitedPassage, on_delete=models.CASCADE, related_name="proposal")
    question = models.TextField()
    answer = models.TextField()
    is_dismissed = models.BooleanField(default=False, help_text="Kept, so as not to come again.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.question[:100]


class ProposalRun(models.Model):
    """The latest request for proposals from a document."""

    document = models.OneToOneField("vault.Document", on_delete=models.CASCADE, related_name="+")
    requested_at = models.DateTimeField()
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)
    next_position = models.PositiveIntegerField(default=0, help_text="The first unread passage.")
    outcome = models.TextField(blank=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"Proposals of {self.requested_at:%Y-%m-%d %H:%M}"
