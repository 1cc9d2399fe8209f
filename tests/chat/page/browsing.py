from playwright.sync_api import expect

API = "**/api/v1/**"
PASSWORD = "correct horse"
PHONE = {"width": 360, "height": 700}

expect.set_options(timeout=30_000)


def box(page):
    return page.get_by_label("Your question")


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()


def sign_in(page, username="alice", password=PASSWORD):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    expect(page.locator("#mode-hint")).not_to_be_empty()
    expect(box(page)).to_be_focused()


def submit(page, question):
    box(page).fill(question)
    page.keyboard.press("Enter")


def send(page, question):
    turn = page.locator(".turn").nth(page.locator(".turn").count())
    submit(page, question)
    expect(turn.locator(".facts, .error")).to_be_visible()
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    return turn


def drop(page, name, text):
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(script, [name, text])


def choose_from_menu(page, item):
    press(page, "Account: alice")
    press(page.locator("#account-menu"), item)


def sideways(page):
    """What scrolls sideways, apart from tables and code, which are meant to."""
    return page.evaluate("""() => [...document.querySelectorAll("html, .scrolls, dialog, .panel")]
        .filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.id || it.tagName)""")
