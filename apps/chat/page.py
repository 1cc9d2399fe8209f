"""The chat page and its sign-in. All else that it does goes through the public API."""

from typing import Any

from django.conf import settings
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.mixins import LoginRequiredMixin
from django.contrib.auth.views import LoginView, LogoutView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views import csrf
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

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(longest_question=settings.MAX_QUESTION_CHARS, **kwargs)


class SignInView(_Page, LoginView):
    template_name = "chat/sign_in.html"

    def form_invalid(self, form: AuthenticationForm) -> HttpResponse:
        response = super().form_invalid(form)
        for error in form.non_field_errors().as_data():
            if error.code == TOO_MANY_SIGN_INS and error.params:
                response.status_code = 429
                response["Retry-After"] = error.params["retry_after"]
        return response


def outdated_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    """A sign-in renews the CSRF token, which outdates the forms of every other tab."""
    if "token" not in reason and "cookie" not in reason:
        # A wrong origin is the operator's to mend, and Django's page says how.
        return csrf.csrf_failure(request, reason)
    home = reverse("admin:index")
    way_back = home if request.path.startswith(home) else reverse("chat")
    context = {"assistant": settings.ASSISTANT_NAME, "way_back": way_back}
    return render(request, "chat/outdated_form.html", context, status=403)


urlpatterns = [
    path("", ChatView.as_view(), name="chat"),
    path("login", SignInView.as_view(), name="login"),
    path("logout", LogoutView.as_view(next_page="login"), name="logout"),
]
