"""The chat page and its sign-in. All else that it does goes through the public API."""

from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.mixins import LoginRequiredMixin
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpResponse
from django.urls import path
from django.views.generic.base import TemplateResponseMixin, TemplateView

from apps.accounts.backends import TOO_MANY_SIGN_INS

# A second line of defence: even if markup got through, it could neither run nor call out.
_CONTENT_POLICY = "default-src 'self'; base-uri 'none'; form-action 'self'; object-src 'none'"


class _Page(TemplateResponseMixin):
    def render_to_response(self, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        context = {**context, "assistant": settings.ASSISTANT_NAME}
        headers = {"Content-Security-Policy": _CONTENT_POLICY}
        return super().render_to_response(context, headers=headers, **kwargs)


class ChatView(_Page, LoginRequiredMixin, TemplateView):
    template_name = "chat/page.html"


class SignInView(_Page, LoginView):
    template_name = "chat/sign_in.html"

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        for error in form.non_field_errors().as_data():
            if error.code == TOO_MANY_SIGN_INS and error.params:
                response.status_code = 429
                response["Retry-After"] = error.params["retry_after"]
        return response


urlpatterns = [
    path("", ChatView.as_view(), name="chat"),
    path("login", SignInView.as_view(), name="login"),
    path("logout", LogoutView.as_view(next_page="login"), name="logout"),
]
