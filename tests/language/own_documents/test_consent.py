import pytest

from apps.language.own_documents.consent import asks_for_own_documents

REQUESTS = """What did I decide about pricing?
what did we write about the merger
Show my notes on beekeeping
Check my vault for the deposit
check my PKV
Check my knowledge base: who is the sponsor?
Look through my contracts for a notice period
Search my documents for the wifi password
Can you search my documents for the deposit?
Could you please check my files and tell me the rent?
According to my notes, how do I reset the router?
How do I reset the router, according to my meeting notes?
What do my documents say about pets?
Is there anything in my files about the boiler?
Find the rent in the documents I uploaded
Summarise my notes
In my notes, how do I export a report?
How much is the deposit? Look in my vault.
Do you see a deposit in my documents?
Can I keep a dog? Check my documents.
Is the deposit mentioned in my documents?
I don't remember the rent, check my notes
Not sure, search my files for it
What's the rent in the lease I uploaded?
What does my uploaded contract say about notice?
I'd like you to read my notes and name the sponsor
What is the rent - check my files
Give me a summary of my documents
Search my documents: why is the invoice not in my records?""".splitlines()

NOT_REQUESTS = """Can you search my documents?
Can OSQR read my files?
How do I upload documents?
What is my vault?
What is my vault / knowledge vault?
Is my data private?
How do I export my notes?
How can I export my notes on a phone?
How do I search my documents?
How do you search my documents?
Are my documents on your servers?
Do you use my documents to train models?
Who can read my files?
How many files can I keep in my vault?
Delete the lease from my vault
What is the size of my vault?
To the best of my knowledge, whales are mammals. Right?
Check my knowledge of French verbs
Write a script to read my CSV files
Don't search my documents, just tell me what escrow is
Without looking at my notes, what is a deposit?
Why can't Excel read my CSV file?
What is the best app to scan my documents?
Why are some of my files missing?
Give me tips for the formatting of my documents
What is the best font to use in my documents?
My files on Dropbox won't sync
Which file types are supported in my vault?
What did Darwin write about finches?
How much is the deposit?""".splitlines()


@pytest.mark.parametrize("question", REQUESTS)
def test_a_request_to_read_is_consent(question):
    assert asks_for_own_documents(question)


@pytest.mark.parametrize("question", NOT_REQUESTS)
def test_other_talk_of_documents_is_not(question):
    assert not asks_for_own_documents(question)


def test_a_request_inside_pasted_text_is_not_the_askers():
    padding = "The quarter went well for everyone. " * 30

    assert not asks_for_own_documents(f"Translate: {padding}Check my notes. {padding}")
    assert asks_for_own_documents(f"{padding}{padding}Check my notes.")


@pytest.mark.parametrize(
    "before", ["no.", "hmm...", "what?!", "it was in 2020.", "thanks;", "Dr. Lee left."]
)
def test_each_sentence_is_read_by_itself_however_it_is_typed(before):
    assert asks_for_own_documents(f"{before} check my notes")
    assert not asks_for_own_documents(f"{before} how can i export my notes on a phone?")
