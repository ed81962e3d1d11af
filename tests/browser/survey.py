"""Visit every page of a site once, and look at it in each view."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import unquote, urlsplit

from axe_playwright_python.base import AXE_SCRIPT

from .reader import PHONE_WIDTHS, VIEWS, View, chromium, serve, watch

CHECKS = [
    "links",
    "images",
    "math",
    "figures",
    "sideways",
    "cues",
    "charts",
    "outside requests",
    "console",
    "axe",
]
BROWSERS = 2
IN_PAGE = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
# Each scheme is seen on a phone of its own width.
WIDTHS = dict(zip(VIEWS[:2], PHONE_WIDTHS, strict=True))
# Axe is slow, so it sees each width and each scheme once: all of its rules
# first, and then those whose answer a width or a color can change.
AXE_RULES = {
    View("phone", "light"): None,
    View("desktop", "dark"): [
        "color-contrast",
        "link-in-text-block",
        "scrollable-region-focusable",
    ],
}


def pages_of(site):
    pages = (p.relative_to(site).as_posix() for p in site.rglob("*.html"))
    # Sphinx keeps its templates in _static, and the index only redirects.
    return sorted(
        page
        for page in pages
        if not page.startswith("_") and not _redirects(site / page)
    )


def _redirects(path):
    return path.read_bytes().startswith(b'<meta http-equiv="Refresh"')


def survey(site):
    """For each check, a list of (page, what is wrong there)."""
    faults = {check: [] for check in CHECKS}
    ids, links = {}, {}
    # The browsers share this, longest first, so that they finish together.
    waiting = iter(
        sorted(pages_of(site), key=lambda p: -(site / p).stat().st_size)
    )

    def read(home):
        def report(check, detail):
            faults[check].append((name, detail))

        with chromium() as browser:
            page = browser.new_page(reduced_motion="reduce")
            with watch(page, home, report):
                for name in waiting:
                    found = _visit(page, home + name, report)
                    ids[name], links[name] = found

    with serve(site) as home, ThreadPoolExecutor(BROWSERS) as pool:
        list(pool.map(read, [home] * BROWSERS))
    faults["links"] = [
        (name, link)
        for name in sorted(links)
        for link in sorted(set(links[name]))
        if _broken(link, home, site, ids)
    ]
    return faults


def _visit(page, address, report):
    def run(check, *rules, view=""):
        for fault in page.evaluate(f"survey.{check}", *rules):
            report(check, f"{view} {fault}".strip())

    # Hidden, the last page is not laid out once more.
    page.evaluate("document.body.style.display = 'none'")
    _switch(page, VIEWS[0])
    page.goto(address)
    page.evaluate(IN_PAGE)
    page.evaluate("survey.ready()")
    for check in ["images", "math", "figures"]:
        run(check)
    found = page.evaluate("[survey.ids(), survey.links()]")
    page.evaluate("survey.thinOut()")
    page.evaluate(AXE_SCRIPT)
    for view in VIEWS:
        _switch(page, view)
        page.evaluate("survey.follow", view.scheme)
        run("sideways", view=view)
        if view in WIDTHS:
            run("cues", view=view)
            run("charts", view=view)
        if view in AXE_RULES:
            run("axe", AXE_RULES[view], view=view)
    return found


def _switch(page, view):
    width = WIDTHS.get(view, view.size["width"])
    page.set_viewport_size(view.size | {"width": width})
    page.emulate_media(color_scheme=view.scheme)


def _broken(link, home, site, ids):
    if not link.startswith(home):
        return link.startswith("file:")
    address = urlsplit(link)
    name, anchor = unquote(address.path[1:]), unquote(address.fragment)
    if not (site / name).is_file():
        return True
    return bool(anchor) and name in ids and anchor not in ids[name]
