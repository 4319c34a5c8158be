"""The report in Chromium. The `show` fixture holds every page to no request and no error."""

import pytest
from playwright.sync_api import expect

from tests.tools.report import sites

MARKUP = "\"'></title></script></style></pre><img src=x onerror=\"document.title='ran'\"><i>{{ 7*7 }}&amp;"
ENUMERATED = {"state", "verdict"}
# The least contrast between any visible text and what is behind it, as WCAG defines it.
LEAST_CONTRAST = """() => {
  const light = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((part) => part / 255)
    .map((part) => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour === "rgba(0, 0, 0, 0)" ? behind(element.parentElement) : colour;
  };
  return Math.min(...[...document.querySelectorAll("body *")].filter((element) => element.innerText).map((element) => {
    const ratio = light(getComputedStyle(element).color) / light(behind(element));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


def rows(page):
    return page.locator(".item.row:visible b").all_inner_texts()


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > innerWidth")


def marked(value, marks, key=""):
    """Markup in place of every text, each with a number of its own."""
    if isinstance(value, dict):
        if key in ("labels", "links"):
            return {
                marked(name, marks): marked(item, marks) if key == "labels" else item for name, item in value.items()
            }
        return {name: marked(item, marks, name) for name, item in value.items()}
    if isinstance(value, list):
        return [marked(item, marks) for item in value]
    if key == "port" or (isinstance(value, str) and key not in ENUMERATED):
        marks.append(f"[{len(marks)}]{MARKUP}")
        return marks[-1]
    return value


@pytest.mark.parametrize(("width", "scheme"), [(320, "dark"), (800, "light"), (1440, "dark")])
def test_the_verdict_is_on_the_first_screen_and_all_is_legible(show, width, scheme):
    health = sites.troubled()
    health["faults"][0].update(subject="x" * 300, command="y" * 300)
    health["dpus"][10]["name"] = "z" * 253
    page = show(health, viewport={"width": width, "height": 640}, color_scheme=scheme)
    for selector, words in (("h1", "Both"), ("#fabric", "1 alert firing"), ("#monitoring", "2 faults")):
        expect(page.locator(selector)).to_contain_text(words)
        expect(page.locator(selector)).to_be_in_viewport(ratio=1)
    assert not overflows(page)
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == scheme
    assert page.evaluate(LEAST_CONTRAST) >= 4.5


def test_states_have_a_glyph_and_a_word_as_well_as_a_colour(show):
    page = show(sites.troubled())
    colours = set()
    for host, glyph, word in (("02", "✕", "Fault"), ("05", "?", "Unknown"), ("07", "‖", "Paused"), ("01", "✓", "OK")):
        tile = page.locator("#hosts").get_by_role("link", name=f"gpu{host}: {word}")
        assert tile.inner_text() == f"{glyph} gpu{host}"
        colours.add(tile.evaluate("tile => getComputedStyle(tile).backgroundColor"))
        tile.click()
        expect(page.locator("#hosts .chosen")).to_contain_text(f"{glyph} {word} gpu{host}")
    assert len(colours) == 4
    assert page.locator("#h1 .chain").first.locator("span").all_inner_texts() == [
        "✓ HCA",
        "✕ Container: fault",
        "? TI port, UTM member, Target, Sample: unknown",
    ]


def test_the_filter_finds_a_host_with_its_faults_and_dpus(show):
    page = show(sites.troubled())
    assert rows(page) == ["gpu02", "gpu05", "gpu07", "dpu11"]
    page.keyboard.type("/GPU02")
    assert rows(page) == ["gpu02", "dpu03", "dpu04", "gpu02"]  # the last has its exporters
    assert page.locator(".card:visible h3").all_inner_texts() == ["gpu02:8123"]
    assert page.locator(".map a:not(.dim)").count() == 4
    page.check("#problems")
    assert rows(page) == ["gpu02"]
    for words, found in (("endpoint fault", ["dpu11"]), ("paused", ["gpu07"]), (".*(", [])):
        page.fill("#filter", words)
        assert rows(page) == found
    expect(page.get_by_role("status")).to_have_text("Nothing matches")
    expect(page.locator("h1")).to_be_visible()
    page.keyboard.press("Escape")
    assert rows(page) == ["gpu02", "gpu05", "gpu07", "dpu11"]


def test_a_link_reaches_a_fault_that_is_filtered_out_and_folded(show):
    page = show(sites.broken(8, 16))
    page.fill("#filter", "gpu08 mlx5_0")
    expect(page.locator("#faults")).to_be_hidden()
    page.locator("#h7 a").click()
    expect(page.locator(".card:target")).to_contain_text("gpu08:8123")
    expect(page.locator(".card:target")).to_be_in_viewport()


def test_the_keyboard_reaches_the_map_and_leaves_it_in_one_step(show):
    page = show(sites.troubled())
    page.focus("#services a")
    for key, host in (("Tab", "gpu02"), ("ArrowRight", "gpu03"), ("End", "gpu08"), ("Home", "gpu01")):
        page.keyboard.press(key)
        expect(page.locator("#hosts .chosen b")).to_have_text(host)
    page.keyboard.press("Tab")
    assert page.locator(".map :focus").count() == 0


@pytest.mark.parametrize("clipboard_api", [True, False])
def test_a_command_is_copied_exactly(show, clipboard_api):
    health = sites.troubled()
    quoted = "ansible-playbook site -e '{\"a\":  \"<b> & é\"}' --limit 'gpu[1:2]'"
    command = health["faults"][0]["command"] = f"{quoted} -e api={clipboard_api}"  # unlike the last copy
    page = show(health)
    if not clipboard_api:
        page.evaluate("delete Navigator.prototype.clipboard")
    button = page.locator(".card", has_text="container_stopped").get_by_role("button", name="Copy")
    button.press("Enter")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    page.focus("#filter")
    page.keyboard.press("ControlOrMeta+V")
    expect(page.locator("#filter")).to_have_value(command)


def test_markup_in_every_field_stays_text(show):
    marks = []
    page = show(marked(sites.troubled(hosts=7, dpus=11), marks))
    page.locator(".map a").first.click()
    assert page.locator("img, i").count() == 0
    assert page.locator("script, style").count() == 2
    assert page.title() != "ran"
    assert page.locator("a:not([href^='#'])").count() == 0
    shown = page.evaluate(
        "document.body.textContent + [...document.querySelectorAll('.row')].map(r => r.dataset.keywords)"
    )
    assert [mark for mark in marks if mark not in shown] == []


def test_the_policy_stops_a_script_that_is_not_ours(show):
    page = show(sites.healthy())
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))")
    assert page.evaluate("window.ran") is None
    show.complaints.clear()


def test_it_reads_without_javascript(show):
    page = show(sites.troubled(), java_script_enabled=False)
    for selector in ("h1", "#fault-1 pre", "#alerts", "progress", ".plot >> nth=0", "#dpus .map"):
        expect(page.locator(selector)).to_be_visible()
    assert page.locator("button:visible, input:visible").count() == 0
    page.get_by_role("link", name="dpu16: OK").click()
    expect(page.locator(".row:target b")).to_have_text("dpu16")
    expect(page.locator(".row:target")).to_be_in_viewport()


def test_a_large_fleet_shows_its_faults_first_and_can_be_searched(show):
    page = show(sites.troubled(hosts=1000, dpus=5000))
    assert (page.locator("#hosts .map a").count(), page.locator("#dpus .map a").count()) == (1000, 5000)
    assert page.locator("#dpus .map").bounding_box()["height"] < 800
    assert page.locator("#faults > .card code").all_inner_texts()[:2] == ["endpoint_missing", "container_stopped"]
    page.fill("#filter", "dpu4999")
    expect(page.locator("#matches")).to_contain_text("1 of 7,0")
    page.locator("#d4998").scroll_into_view_if_needed()
    expect(page.locator("#d4998 b")).to_be_in_viewport()


def test_an_empty_site_does_not_look_healthy(show):
    page = show(sites.empty())
    expect(page.locator("h1")).to_contain_text("Nothing was checked")
    assert page.locator("section, .ok").count() == 0


def test_gaps_in_a_plot_are_not_bridged(show):
    health = sites.healthy()
    points = [[0, 1], [60, 1], [120, None], [180, 1], [240, "NaN"], [300, 1], [360, 1], [540, 1], [600, 1]]
    health["plots"][0]["series"] = [{"name": "ports", "points": points}]
    health["plots"][1]["series"] = [{"name": "ports", "points": [[0, None]]}]
    page = show(health)
    inked = page.locator(".plot .line").evaluate(
        """(line, times) => {
          const box = line.getBBox();
          return times.filter((time) => line.isPointInStroke(new DOMPoint(box.x + box.width * time / 600, box.y)));
        }""",
        [30, 120, 180, 240, 330, 450, 570],
    )
    assert inked == [30, 180, 330, 570]
    expect(page.locator("figure").last).to_contain_text("No data")


def test_paper_is_light_and_has_every_fault(show):
    page = show(sites.broken(8, 16), color_scheme="dark")
    page.evaluate(
        "addEventListener('beforeprint', () => window.folded = document.querySelectorAll('.fold:not([open])'))"
    )
    assert page.pdf().startswith(b"%PDF")
    assert page.evaluate("folded.length") == 0
    assert page.locator(".fold:not([open])").count() == 3
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.documentElement).colorScheme") == "light"
    assert page.locator("button:visible, input:visible").count() == 0


@pytest.mark.parametrize(("minutes", "words"), [(5, "· 5 minutes ago"), (180, "· 3 hours ago: run verify again")])
def test_the_page_says_how_old_it_is(show, minutes, words):
    page = show(sites.healthy())
    page.clock.set_fixed_time(sites.NOW + 60 * minutes)
    page.reload()
    expect(page.locator("#age")).to_contain_text(words)
