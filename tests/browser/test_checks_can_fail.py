"""Each check finds the fault planted for it, and passes a sound page."""

import pytest

from .reader import serve
from .survey import CHECKS, survey

PAGE = """<!doctype html><html lang="en"><title>A page</title>
<body style="background: white"><article><h1 id="top">A page</h1>{}</article>
"""
SOUND = """<a href="sound.html#top">Top</a>
<div style="overflow: auto" tabindex="0">
<p style="width: 900px; text-align: right">Wide</div>"""
GRAY_AT_NIGHT = """<style>
@media (prefers-color-scheme: dark) { .n { color: #ccc } }</style>
<div class="highlight"><pre><span class="k">for</span> <span class="n">one
</span><span class="n">two</span></pre></div>"""
CUE = '<style>.cued::before { content: "Scroll" }</style>'
TABLE = """<div class="{}" style="overflow: auto" tabindex="{}">
<table style="width: {}px"><tr><td><a href="#top">A cell</a></table></div>"""
CHART = """<img alt="A chart" width="250" src="data:image/svg+xml,
<svg xmlns='http://www.w3.org/2000/svg' width='1520' height='600'/>">"""
# By page: the check that must fail, and what makes it.
PLANTED = {
    "no-page": ("links", '<a href="gone.html">Gone</a>'),
    "no-anchor": ("links", '<a href="sound.html#gone">Gone</a>'),
    "not-an-image": ("images", '<img src="sound.html" alt="Gone">'),
    "raw-math": ("math", r'<span class="math">\(x\)</span>'),
    "wrong-math": (
        "math",
        '<span class="math"><mjx-container><svg><g data-mml-node="merror"/>'
        "</svg></mjx-container></span>",
    ),
    "dead-figure": ("figures", '<div data-figure="gone"></div>'),
    "wide-on-a-phone": ("sideways", '<p style="width: 500px">Wide</p>'),
    "cut-off": (
        "sideways",
        '<style>article { overflow: clip }</style><p style="width: 500px">W',
    ),
    "hidden-columns": ("cues", TABLE.format("", 0, 340)),
    "needless-cue": ("cues", CUE + TABLE.format("cued", 0, 100)),
    "cue-without-focus": ("cues", CUE + TABLE.format("cued", -1, 900)),
    "shrunk": ("charts", CHART),
    "outside": ("outside requests", '<script src="OTHER/empty.js"></script>'),
    "throws": ("console", "<script>gone()</script>"),
    "no-script": ("console", '<script src="gone.js"></script>'),
    "no-label": ("axe", "<input>"),
    "faint-at-night": ("axe", GRAY_AT_NIGHT),
    "faint-among-many": (
        "axe",
        "<p>Clear</p>" * 9 + '<div style="background: #333"><p>Dim</p></div>',
    ),
    "no-focus": ("axe", SOUND.replace(' tabindex="0"', "")),
}


@pytest.fixture(scope="module")
def faults(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "empty.js").touch()
    sound = SOUND + CUE + TABLE.format("cued", 0, 900)
    (folder / "sound.html").write_text(PAGE.format(sound))
    # A second server of our own stands for the world outside.
    with serve(folder) as other:
        for name, (_, html) in PLANTED.items():
            html = html.replace("OTHER/", other)
            (folder / f"{name}.html").write_text(PAGE.format(html))
        return survey(folder)


@pytest.mark.parametrize("check", CHECKS)
def test_a_check_fails_on_its_own_faults_and_no_others(faults, check):
    planted = {f"{n}.html" for n, (own, _) in PLANTED.items() if own == check}
    assert planted
    assert {page for page, _ in faults[check]} == planted
