"""Pages, in headless Chromium."""

import io
import shutil
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tdtui.render.drawing.output import colours_of
from tdtui.render.drawing.palette import make_palette
from tests.app import screen_of
from tests.helpers import cli, press, recorded, replay_of

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
PHONE = {
    "viewport": {"width": 375, "height": 667},
    "device_scale_factor": 2,
    "is_mobile": True,
    "has_touch": True,
}
NASTY = '</script><img/src=x/onerror=alert(1)>&amp;"$title<!--'


@contextmanager
def opened(name, link="", **device):
    """Offline. It may ask for nothing but itself, and raise nothing."""
    troubles, address = [], Path(name).resolve().as_uri()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_context(offline=True, **device).new_page()
        page.on(
            "request",
            lambda request: request.url.startswith((address, "data:")) or troubles.append(request),
        )
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda what: troubles.append(what))
        page.goto(address + link)
        page.wait_for_selector("#screen span")
        yield page
    assert troubles == []


def rows_of(page):
    return [row.rstrip() for row in page.locator("#screen div").all_text_contents()]


def step_of(page):
    """By the frame's own top line."""
    return int(rows_of(page)[0].partition("step ")[2].split()[0])


def test_300_steps_are_the_real_frames_by_key_button_and_slider():
    recorded("g '120 enter m 'middle enter g '300 enter")
    cli("replay run.jsonl --out lecture.html")
    assert Path("lecture.html").stat().st_size < 1_000_000
    session = replay_of()
    session.palette = make_palette("truecolor")
    real = press(session, "g '299 enter", (100, 30)).replace("░", " ").split("\n")
    canvas = screen_of(session).canvas
    with opened("lecture.html") as page:
        for keys, step in [
            ("ArrowLeft", 0),
            ("Space ArrowRight", 2),
            ("b", 1),
            (">", 120),
            ("End Space ArrowLeft", 299),
        ]:
            for key in keys.split():
                page.keyboard.press(key)
            assert step_of(page) == step
        assert rows_of(page) == [row.rstrip() for row in real]
        picture = np.array(
            Image.open(io.BytesIO(page.locator("#screen").screenshot())).convert("RGB")
        )
        for y, x in np.ndindex(30, 100):
            if canvas.characters[y][x] in " █":
                seen = picture[
                    int((y + 0.5) * len(picture) / 30), int((x + 0.5) * picture.shape[1] / 100)
                ]
                assert tuple(seen) == colours_of(canvas.inks[y][x])[canvas.characters[y][x] == " "]
        for button, step in [("Back", 298), ("middle", 120), ("Next", 121)]:
            page.get_by_role("button", name=button).click()
            assert step_of(page) == step
        page.keyboard.press("Space")
        assert step_of(page) == 122
        page.get_by_role("slider").fill("296")
        page.keyboard.press("ArrowRight")
        assert step_of(page) == 297
        page.get_by_role("button", name="Play").click()
        expect(page.locator("#place")).to_have_text("step 300")
        expect(page.get_by_role("button", name="Next")).to_be_disabled()


def test_a_tour_on_a_phone():
    Path("lesson.toml").write_text(
        '[[scene]]\ntitle = "Walk"\ntext = "状態 first"\nworld = "walk"\ngiven = "C,0,D,0,E,1"\nsteps = 2\n'
        '[[scene]]\ntitle = "Figure"\ntext = "second"\nfigure = "walk-values"\n'
        '[[scene]]\ntitle = "Cliff"\ntext = "third"\nsteps = 500\n',
        "utf-8",
    )
    cli("tour lesson.toml --out lesson.html --theme light")
    with opened("lesson.html", "#3", **PHONE) as page:
        assert page.locator("li").all_text_contents() == ["1. Walk", "2. Figure", "3. Cliff"]
        assert (step_of(page), page.locator("[aria-current=true]").inner_text()) == (
            500,
            "3. Cliff",
        )
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert (
            page.evaluate(
                "parseFloat(getComputedStyle(document.querySelector('#screen')).fontSize)"
            )
            > 9.5
        )
        for name in ("Back", "Play", "Next"):
            box = page.get_by_role("button", name=name).bounding_box()
            assert box["height"] >= 44 and box["y"] + box["height"] <= 667
        page.get_by_role("button", name="Back").tap()
        assert "TD(0) values after" in "".join(rows_of(page))
        page.get_by_role("button", name="Walk").tap()
        assert page.url.endswith("#1")
        assert (step_of(page), "状態 first" in rows_of(page)[2]) == (2, True)
        page.get_by_role("button", name="Back").tap()
        assert (step_of(page), page.locator("[aria-current=true]").inner_text()) == (1, "1. Walk")
        ends = page.evaluate(
            "[...document.querySelectorAll('#screen div')].map(d => d.lastChild.getBoundingClientRect().right)"
        )
        assert max(ends) - min(ends) < 1
        page.set_viewport_size({"width": 844, "height": 390})
        expect(page.locator("#screen div")).to_have_count(30)
        assert page.locator("#screen").bounding_box()["width"] >= 600
        assert page.evaluate("document.documentElement.scrollWidth") == 844


def test_text_stays_text_and_nothing_of_this_machine_gets_in():
    Path("<b>.txt").write_text("S.G")
    recorded(f"space m '{NASTY} enter", world="<b>.txt")
    cli("replay", Path("run.jsonl").resolve(), "--title", NASTY, "--out", "page.html")
    with opened("page.html") as page:
        assert (page.title(), page.locator("li").inner_text()) == (NASTY, NASTY)
        page.keyboard.press("End")
        text = "\n".join(rows_of(page))
        assert NASTY in text and "<b> · Q-learning" in text
        assert page.locator("img, b").count() == 0
    assert str(Path.cwd()) not in text + Path("page.html").read_text("utf-8")
