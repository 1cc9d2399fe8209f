from django.contrib.postgres.fields import ArrayField
from django.db import models


class StoredResponse(models.Model):
    """What a later request needs to continue a response by its id. The answer is the turn's."""

    turn = models.OneToOneField(
        "chat.Turn", primary_key=True, on_delete=models.CASCADE, related_name="+"
    )
    earlier = ArrayField(models.UUIDField(), help_text="The responses before it, oldest first.")
    messages = models.TextField(help_text="Its own input, as Chat Completions messages in JSON.")

    def __str__(self) -> str:
        return str(self.turn_id)
