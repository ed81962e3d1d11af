"""Each finding on the front page is one guarded sentence, and a link."""

import re

import pytest

from .test_summaries import GUARD, conditions_of, read

SECTION = read("book/index.md").split("## What we found")[1]
FOUND = SECTION.split("\n\n")[1].removeprefix("- ").split("\n- ")
LINK = re.compile(r"\]\(\.\./notebooks/\w+/(\w+)\.ipynb#[\w-]+\)")


def test_the_list_is_read():
    assert len(FOUND) > 5


@pytest.mark.parametrize("text", FOUND, ids=lambda text: text[:30])
def test_it_links_to_the_chapters_whose_conditions_guard_it(text):
    guards = GUARD.findall(text)
    assert guards
    assert set(LINK.findall(text)) == {chapter for chapter, _ in guards}
    for chapter, words in guards:
        assert set(words.split("; ")) <= conditions_of(chapter)


@pytest.mark.parametrize("text", FOUND, ids=lambda text: text[:30])
def test_it_is_one_sentence_without_counts(text):
    sentence = LINK.sub("", GUARD.sub("", text))
    assert sentence.count(".") == 1
    assert not re.search(r"\d", sentence)
