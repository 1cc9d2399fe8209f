from typing import Any

from apps.escalation.models import Offer
from apps.escalation.serializers import ExportedOfferSerializer


def on_export_requested(*, user_id: int, **kwargs: Any) -> dict[str, Any]:
    offers = Offer.objects.filter(user_id=user_id).order_by("created_at")
    return {"offers": ExportedOfferSerializer(offers, many=True).data}
