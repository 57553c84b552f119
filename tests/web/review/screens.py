"""Making items that wait, and reading and sending review screens as a browser would."""

import itertools
from html.parser import HTMLParser

from django.test import Client
from playwright.sync_api import expect

from reviewapp.models import Item
from reviewapp.services.browsing import index
from tests.factories import make_document

REVIEW = "/projects/receipts/review"
serial = itertools.count(1)


def doubtful(project, sure=0.5, **values):
    """A document whose total alone is in doubt, and that is no other's twin."""
    values = {"vendor": f"Shop {next(serial)}", "date": "2024-03-15", "total": "9.00"} | values
    item = make_document(project, sure={"total": sure}, **values)
    # Set outright, so that the order of a queue does not depend on the shipped prior.
    item.entries.filter(waiting=True).update(confidence=sure)
    Item.objects.filter(pk=item.pk).update(confidence=sure)
    return item


def audit(make, project, blind=False, **values):
    item = make(project, **values)
    assert item.is_audit
    Item.objects.filter(pk=item.pk).update(is_blind=blind)
    index.refresh([item.pk])  # as the draw does
    return item


def values_of(item):
    return {entry.field.name: entry.value for entry in item.entries.all()}


def signed_in(user):
    client = Client(headers={"HX-Request": "true"})
    client.force_login(user)
    return client


class ScreenParser(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.text, self.item, self.area, self.form = text, None, None, {}
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if "data-item" in attrs:
            self.item = int(attrs["data-item"])
        if tag == "input" and (attrs.get("type") != "checkbox" or "checked" in attrs):
            self.form[attrs["name"]] = attrs.get("value", "")
        if tag == "textarea" and "name" in attrs:
            self.form[attrs["name"]], self.area = "", attrs["name"]

    def handle_data(self, data):
        if self.area:
            self.form[self.area] += data

    def handle_endtag(self, tag):
        self.area = None


class Screen(ScreenParser):
    def __init__(self, client, response):
        assert response.status_code == 200, response.content
        super().__init__(response.content.decode())
        self.client = client

    @classmethod
    def open(cls, client, project, query=""):
        return cls(client, client.get(f"/projects/{project.slug}/review{query}"))

    def post(self, action="answer", values=None, **more):
        typed = {f"value.{name}": text for name, text in (values or {}).items()}
        return self.client.post(f"/items/{self.item}/{action}", self.form | typed | more)

    def then(self, action="answer", values=None, **more):
        return Screen(self.client, self.post(action, values, **more))


def shows(page, item):
    expect(page.locator(".item-view")).to_have_attribute("data-item", str(item.pk))
    look(page)


def look(page):
    """Take as long over what has just appeared as the quickest person would."""
    page.wait_for_function("() => [...document.images].every((image) => image.complete)")
    page.wait_for_timeout(320)


def is_finished(page):
    expect(page.get_by_role("heading", name="Nothing to review")).to_be_visible()


def press_again_on_next_screen(page):
    """The second Enter of a double press. The page times it, which no busy machine can delay."""
    page.evaluate("""() => {
        const observer = new MutationObserver(async () => {
            observer.disconnect();
            const enter = new KeyboardEvent("keydown", { key: "Enter", bubbles: true });
            await Promise.all([...document.images].map((image) => image.decode()));
            setTimeout(() => document.activeElement.dispatchEvent(enter));
        });
        observer.observe(document.getElementById("screen"), { childList: true });
    }""")


def hold_back_first_post(page, address):
    """A list that will hold the first such request, unsent. Call it before the page loads: a
    busy browser can send a request past a route that was added a moment earlier."""
    held = []

    def hold(route):
        if route.request.method == "POST" and not held:
            held.append(route)
        else:
            route.continue_()

    page.route(address, hold)
    return held


def when_held(page, held):
    for _ in range(600):
        if held:
            return held[0]
        page.wait_for_timeout(50)
    raise AssertionError("The request was never made.")


def field(page, title):
    return page.get_by_label(title, exact=True)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
