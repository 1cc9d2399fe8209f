import pytest

from apps.language.own_documents.titles import Mentions, names_of, search_name, search_names_in


@pytest.mark.parametrize(
    ("file_name", "question", "is_mentioned"),
    [
        ("Q3_board-pack.pdf", "Is the Q3 board pack finished?", True),
        ("test.pdf", "What is test.pdf about?", True),
        ("notes.txt", "Open notes.txt", True),
        ("test.pdf", 'Summarise "test"', True),
        ("test.pdf", "Who wrote the document called test?", True),
        ("Lease.docx", "Is my lease fair?", True),
        ("租赁合同.txt", "租赁合同里写了什么？", True),
        ("test.pdf", "How do I test a fuse?", False),
        ("notes.txt", "Which notes are in a C major chord?", False),
        ("notes.txt", "How do I export my notes?", False),
        ("Meeting notes.md", "How do I take good meeting notes?", False),
        ("Lease.docx", "Is it better to lease a car?", False),
        ("2024.csv", "Who won in 2024?", False),
        ("The plan.txt", "What is the plan of a basilica?", False),
        ("Art deco.txt", "How do I start decorating?", False),
    ],
)
def test_a_title_counts_only_when_used_as_a_name(file_name, question, is_mentioned):
    names = names_of(file_name.rpartition(".")[0], file_name)

    assert any(map(Mentions.of(question).includes, names)) is is_mentioned


@pytest.mark.parametrize("title", ["Harbour Trust", "Harbour_Trust_(charity).pdf"])
def test_a_title_is_recognised_in_running_text(title):
    assert search_name(title) in search_names_in("She chairs the Harbour Trust in Leith.")
