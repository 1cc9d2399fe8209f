"""The library routes. One document of a library is reached as any other, by `documents/ID`."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import Group
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.authentication import user_of
from apps.accounts.models import Site, User
from apps.core.api.fields import TextField
from apps.core.errors import Forbidden, NotFound
from apps.vault.api import DocumentsView
from apps.vault.libraries import access
from apps.vault.libraries.services import delete_library, save_library, service_accounts
from apps.vault.models import LONGEST_LIBRARY_NAME, Library

_LISTED_READERS = ("groups", "services", "sites")
_READERS = ("everyone", *_LISTED_READERS)


class NameField(serializers.SlugRelatedField[Any]):
    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(TextField().run_validation(data))


class LibrarySerializer(serializers.Serializer[Library]):
    """Only staff are told who its readers are."""

    id = serializers.UUIDField(read_only=True)
    name = TextField(max_length=LONGEST_LIBRARY_NAME)
    everyone = serializers.BooleanField(
        source="is_for_everyone", required=False, help_text="Every signed-in user may read it."
    )
    groups = NameField("name", queryset=Group.objects, many=True, required=False)
    services = NameField("username", queryset=service_accounts(), many=True, required=False)
    sites = NameField("name", queryset=Site.objects, many=True, required=False)
    created_at = serializers.DateTimeField(read_only=True)

    def to_representation(self, instance: Library) -> dict[str, Any]:
        shown = super().to_representation(instance)
        if access.may(user_of(self.context["request"]), access.VIEW):
            return shown
        return {name: value for name, value in shown.items() if name not in _READERS}


class LibraryBaseView(GenericAPIView[Library]):
    serializer_class = LibrarySerializer

    def save(self, library: Library, *, partial: bool) -> Any:
        form = self.get_serializer(data=self.request.data, partial=partial)
        form.is_valid(raise_exception=True)
        given = form.validated_data
        library.name = given.get("name", library.name)
        library.is_for_everyone = given.get("is_for_everyone", library.is_for_everyone)
        save_library(library=library, **{name: given.get(name) for name in _LISTED_READERS})
        return self.get_serializer(library).data


class LibrariesView(LibraryBaseView):
    @extend_schema(operation_id="libraries_list", responses=LibrarySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The libraries that you read or keep, newest first."""
        libraries = access.libraries_of(user_of(request)).prefetch_related(*_LISTED_READERS)
        page = self.paginate_queryset(libraries)
        return self.get_paginated_response(self.get_serializer(page, many=True).data)

    @extend_schema(responses={201: LibrarySerializer})
    def post(self, request: Request) -> Response:
        """Make a library. It has only the readers that you name."""
        _require(user_of(request), access.ADD)
        return Response(self.save(Library(), partial=False), status=201)


class LibraryView(LibraryBaseView):
    def get(self, request: Request, library_id: UUID) -> Response:
        return Response(self.get_serializer(_library(request, library_id)).data)

    def patch(self, request: Request, library_id: UUID) -> Response:
        """Rename it, or change its readers. Who loses access loses its cached answers at once."""
        return Response(self.save(_library(request, library_id, access.CHANGE), partial=True))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, library_id: UUID) -> Response:
        """Erase it, with its documents."""
        delete_library(library=_library(request, library_id, access.DELETE))
        return Response(status=204)


@extend_schema_view(get=extend_schema(operation_id="libraries_documents_list"))
class LibraryDocumentsView(DocumentsView):
    def owner_id(self) -> int:
        needs = access.CHANGE if self.request.method == "POST" else ""
        return _library(self.request, self.kwargs["library_id"], needs).holder_id


def _library(request: Request, library_id: UUID, permission: str = "") -> Library:
    library = access.libraries_of(user_of(request)).filter(pk=library_id).first()
    if library is None:
        raise NotFound("There is no such library.")
    if permission:
        _require(user_of(request), permission)
    return library


def _require(user: User, permission: str) -> None:
    if not access.may(user, permission):
        raise Forbidden("Only staff who keep libraries can do this.")


urlpatterns = [
    path("libraries", LibrariesView.as_view()),
    path("libraries/<uuid:library_id>", LibraryView.as_view()),
    path("libraries/<uuid:library_id>/documents", LibraryDocumentsView.as_view()),
]
