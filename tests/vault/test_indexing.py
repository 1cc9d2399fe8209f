from tests.vault.factories import indexed_document, replace_text


def test_a_replacement_takes_the_place_of_the_old_chunks(user):
    document = indexed_document(user, "Lease", "The deposit is 800 euros.")
    replace_text(document, "The deposit is 950 euros.")
    assert [chunk.text for chunk in document.chunks.all()] == ["The deposit is 950 euros."]
    assert document.searchable
