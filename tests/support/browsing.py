"""Deciding in a browser as a person would: no faster than the page allows."""


def wait_until_ready(page):
    page.locator("body[data-ready]").wait_for()


def press(page, key):
    """Press a key that decides, and wait for the page after it."""
    wait_until_ready(page)
    with page.expect_navigation():
        page.keyboard.press(key)


def click(page, name, **how):
    """Press a button that decides, and wait for the page after it."""
    wait_until_ready(page)
    with page.expect_navigation():
        page.get_by_role("button", name=name, **how).click()


def ticked(page):
    """Return the sentences of the candidates that are ticked."""
    return set(page.locator(".candidate:has(> input:checked) .title").all_text_contents())


def answer_next(page, agree):
    """Answer the page's next question. The list that it returns then holds the question."""
    asked = []

    def answer(dialog):
        asked.append(dialog.message)
        if agree:
            dialog.accept()
        else:
            dialog.dismiss()

    page.once("dialog", answer)
    return asked
