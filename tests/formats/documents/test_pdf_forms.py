import pytest

from apps.core.errors import AppError
from tests.formats.documents.pdf_files import document, edited, read, table, text, widget


def typed(x, y, value, name="a", **size):
    return widget(x, y, f"/FT/Tx/T({name})/V({value})", **size)


def box(x, y, name, state):
    return widget(x, y, f"/FT/Btn/T({name})/V/{state}/AS/{state}/AP<</N<</Yes 3 0 R>>>>", 10, 10)


def filled(page, *fields, **options):
    return read(document(page, annotations=fields, **options)).text


@pytest.mark.parametrize("form", ["", "/NeedAppearances true", None])
@pytest.mark.parametrize(
    "label",
    [text(60, 700, "Name:"), text(200, 716, "Name"), text(165, 700, "Name: " + "_" * 20)],
    ids=["before", "above", "with a blank"],
)
def test_a_value_with_no_appearance_stands_beside_its_label(label, form):
    assert filled(label, typed(200, 696, "Petra Lind"), form=form) == "Name: Petra Lind"


def test_labels_over_fields_side_by_side_keep_their_own():
    page = text(60, 716, "First name") + text(200, 716, "Surname")
    fields = typed(200, 696, "Lind", "b"), typed(60, 696, "Petra")
    assert filled(page, *fields) == "First name: Petra | Surname: Lind"


@pytest.mark.parametrize("xs", [(75, 175), (35, 140)], ids=["box first", "label first"])
def test_a_box_says_whether_it_is_ticked(xs):
    page = text(xs[0], 700, "Dog") + text(xs[1], 700, "Cat")
    assert filled(page, box(60, 699, "a", "Off"), box(160, 699, "b", "Yes")) == "[ ] Dog | [x] Cat"


def test_a_choice_gives_the_words_that_were_shown():
    choice = widget(200, 696, "/FT/Ch/Ff 131072/T(a)/V(NO)/Opt[[(IT)(Italy)][(NO)(Norway)]]")
    assert filled(text(60, 700, "Country"), choice) == "Country: Norway"


def test_fields_in_a_grid_are_a_table():
    values = [["Train", "2", "80.00"], ["Hotel", "", "120.00"]]
    fields = [
        typed(60 + 125 * x, 678 - 18 * y, value, f"f{x}{y}")
        for y, row in enumerate(values)
        for x, value in enumerate(row)
    ]
    found = filled(table([["Item", "Count", "Cost"]], [62, 187, 312]), *fields)
    assert found.endswith("Item: Train | Count: 2 | Cost: 80.00\nItem: Hotel | Cost: 120.00")


def test_a_field_with_no_label_goes_by_its_description():
    field = typed(200, 300, "7316") + "/TU(Door code)"
    assert filled(text(60, 700, "Keys."), field) == "Keys.\n\nDoor code: 7316"


def test_passwords_and_hidden_fields_are_not_read():
    fields = typed(200, 696, "secret") + "/Ff 8192", typed(340, 696, "x", "b").replace("F 4", "F 2")
    assert filled(text(60, 700, "Password"), *fields) == "Password"


def test_an_xfa_form_is_named():
    assert "XFA form" in read(document(text(60, 700, "Please wait"), form="/XFA 3 0 R")).warnings[0]
    with pytest.raises(AppError, match="XFA form"):
        read(document("", form="/XFA 3 0 R"))


def test_an_attached_file_is_named():
    content = edited(document(text(60, 700, "Claim")), lambda it: it.add_attachment("a.xls", b"1"))
    assert read(content).warnings == ["Attached files were not read: a.xls."]
