"""`Cache-Control`, and a client's regenerate."""

from apps.answercache.models import AnswerCache
from tests.answercache.factories import published
from tests.chat.support import DEPOSIT, GENERAL
from tests.gateway.support import complete, is_hit, say, text_of

VOLCANOES = "How do volcanoes form?"


def sent(api, *turns, **headers):
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return text_of(complete(api, *turns, headers=named))


def test_no_cache_computes_and_replaces(api, assistant):
    first, fresh = say(api, GENERAL), sent(api, GENERAL, Cache_Control="max-age=0, No-Cache")

    assert first != fresh == say(api, GENERAL)


def test_no_store_neither_reads_nor_writes(api, assistant, lease):
    first = say(api, GENERAL)

    assert sent(api, GENERAL, Cache_Control="no-cache, no-store") != first == say(api, GENERAL)
    assert "800" in say(api, DEPOSIT, sent(api, DEPOSIT, Cache_Control="no-store"), "yes")
    assert AnswerCache.objects.count() == 1


def test_a_first_message_is_regenerated_within_its_chat_only(api, assistant):
    first, again = (sent(api, GENERAL, X_OpenWebUI_Chat_Id="one") for _ in range(2))

    assert first != again == sent(api, GENERAL, X_OpenWebUI_Chat_Id="two")


def test_a_later_message_is_regenerated_with_no_header(api, assistant):
    turns = (GENERAL, say(api, GENERAL), VOLCANOES)

    assert say(api, *turns) != say(api, *turns)


def test_the_same_chat_from_its_start_is_served_from_the_cache(api, assistant):
    say(api, GENERAL, say(api, GENERAL), VOLCANOES)

    assert is_hit(complete(api, GENERAL, say(api, GENERAL), VOLCANOES))


def test_a_regenerated_yes_reads_again(api, assistant, lease):
    turns = (DEPOSIT, say(api, DEPOSIT), "yes")
    say(api, *turns)
    again = complete(api, *turns)

    assert not is_hit(again)
    assert "800" in text_of(again)


def test_a_retry_is_no_regenerate(api, assistant):
    first, again = (sent(api, GENERAL, X_Chat_Id="one", Idempotency_Key="k") for _ in range(2))

    assert first == again


def test_with_no_model_a_regenerate_keeps_the_staffs_answer(api):
    published(GENERAL, "Scattering.")
    published(VOLCANOES, "From magma.")

    assert [sent(api, GENERAL, X_Chat_Id="one") for _ in range(2)] == ["Scattering."] * 2
    assert [say(api, GENERAL, "Scattering.", VOLCANOES) for _ in range(2)] == ["From magma."] * 2
