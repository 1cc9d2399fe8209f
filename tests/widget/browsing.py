from playwright.sync_api import expect

expect.set_options(timeout=30_000)


def launcher(page):
    return page.locator("depthaware-chat #launcher")


def open_chat(page, url):
    page.goto(url)
    launcher(page).click()
    expect(page.get_by_label("Your question")).to_be_visible()


def send(page, question):
    turn = page.locator(".turn").nth(page.locator(".turn").count())
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    expect(turn.locator(".facts, .error")).to_be_attached()
    expect(page.get_by_role("button", name="Send")).to_be_visible()
    return turn
