"""All that a site's visitors can reach. Only the widget calls these, so the schema omits them."""

from datetime import datetime
from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from apps.accounts.addresses import client_network
from apps.accounts.authentication import user_of
from apps.accounts.limits import spending_from
from apps.accounts.models import Site, User
from apps.chat.api import answers, conversations
from apps.chat.api.requests import StreamSerializer
from apps.chat.request import AskRequest
from apps.core.api.fields import ChoiceField, QuestionField, QuickToBuild, validated
from apps.core.errors import Invalid
from apps.core.modes import Mode
from apps.core.text import check_length
from apps.providers.run import Run
from apps.vault.api import TextView
from apps.widget import admission, assets, limits, sites, visitors

TOKEN_HEADER = "X-Visitor-Token"
LONGEST_QUESTION = 2000


class SiteAskSerializer(QuickToBuild, StreamSerializer):
    question = QuestionField()
    mode = ChoiceField(Mode.values, required=False)
    conversation_id = serializers.UUIDField(required=False, allow_null=True)
    suggestion_id = serializers.UUIDField(required=False, allow_null=True)


class SiteRoute(APIView):
    """Refuses another origin before anything else, and takes no cookie."""

    site: Site

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> HttpResponseBase:
        self._site_id = kwargs.pop("site_id")
        return super().dispatch(request, *args, **kwargs)

    def perform_authentication(self, request: Request) -> None:
        self.site = admission.admit(request, self._site_id)
        request.authenticators = [admission.SiteAuthentication(self.site)]
        super().perform_authentication(request)


class SiteView(SiteRoute):
    permission_classes = [AllowAny]

    def get(self, request: Request) -> Response:
        shown = ("name", "greeting", "starters", "colour", "contact_link", "modes", "keep_days")
        return Response(
            {
                **{name: getattr(self.site, name) for name in shown},
                "usual_mode": sites.usual_mode(self.site),
                "longest_question": LONGEST_QUESTION,
                "version": assets.version(),
            }
        )


class AskView(SiteRoute):
    """With no bearer it makes a visitor, whose token comes back in a header."""

    permission_classes = [AllowAny]

    def post(self, request: Request) -> HttpResponseBase:
        data, now, run = self._validated(request), timezone.now(), Run()
        user = self._asker(request, now)
        question = AskRequest(
            user=user,
            message=data["question"],
            mode=Mode(data["mode"]),
            conversation_id=data.get("conversation_id"),
            suggestion_id=data.get("suggestion_id"),
        )
        if not user.is_visitor:
            return answers.respond(question, stream=data["stream"])
        budget = limits.DailyBudget(self.site, now)
        if budget.is_spent():
            run.failed_steps.add("judge")
        with spending_from(budget.claim):
            return answers.respond(question, stream=data["stream"], run=run)

    def _validated(self, request: Request) -> dict[str, Any]:
        data = {"mode": sites.usual_mode(self.site), **validated(SiteAskSerializer, request.data)}
        check_length("question", data["question"], LONGEST_QUESTION)
        if data["mode"] not in self.site.modes:
            raise Invalid(f"This site's modes are: {', '.join(self.site.modes)}.", field="mode")
        return data

    def _asker(self, request: Request, now: datetime) -> User:
        """A signed-in user has their account's limits, so no crowd of visitors shuts them out."""
        if not request.user.is_authenticated:
            limits.count_for_address(self.site, client_network(request))
            user, self.headers[TOKEN_HEADER] = visitors.create_visitor(site=self.site, now=now)
            limits.count_for_visitor(self.site, user.pk)
            return user
        user = user_of(request)
        if user.is_visitor:
            # In this order, so that one who is over their own limit costs neighbours nothing.
            limits.count_for_visitor(self.site, user.pk)
            limits.count_for_address(self.site, client_network(request))
        visitors.note_question(site=self.site, user=user, now=now)
        return user


class ConversationView(SiteRoute, conversations.ConversationView):
    http_method_names = ["get"]


class FeedbackView(SiteRoute, answers.FeedbackView):
    pass


class DocumentTextView(SiteRoute, TextView):
    pass


# Only a signed-in user has a vault, and so an offer.
class AcceptOfferView(SiteRoute, answers.AcceptOfferView):
    pass


class DeclineOfferView(SiteRoute, answers.DeclineOfferView):
    pass


_ROUTES: dict[str, type[APIView]] = {
    "": SiteView,
    "/ask": AskView,
    "/conversations/<uuid:id>": ConversationView,
    "/answers/<uuid:id>/feedback": FeedbackView,
    "/documents/<uuid:document_id>/text": DocumentTextView,
    "/offers/<uuid:id>/accept": AcceptOfferView,
    "/offers/<uuid:id>/decline": DeclineOfferView,
}

urlpatterns = [
    path(f"sites/<uuid:site_id>{route}", extend_schema(exclude=True)(view).as_view())
    for route, view in _ROUTES.items()
]
