import json
import re

import pytest

from fairnb.builder import pairing, parameters

pytestmark = pytest.mark.usefixtures("no_sphinx")

PARAMETERS = 'seeds = 10\nshare = 0.5\nquick = False\nnames = ["a"]\ntext = ""'


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("seeds", "007", 7),
        ("share", "1", 1.0),
        ("quick", "True", True),
        ("names", "007, b", ["007", "b"]),
        ("names", '["a,b"]', ["a,b"]),
        ("text", "True", "True"),
    ],
)
def test_the_default_decides_the_type(book, name, text, value):
    notebook = pairing.read(book.chapter("one", parameters=PARAMETERS))
    assert parameters.parse(notebook, [(name, text)]) == {name: value}


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (["seed", "3"], "valid names are: seeds, share, quick, names, text"),
        (["seeds", "many"], "a value like 10"),
        (["share", "nan"], "a value like 0.5"),
        (["quick", "maybe"], "a value like False"),
        (["seeds", "1", "-p", "seeds", "2"], "given twice"),
    ],
)
def test_a_bad_parameter_fails_before_any_cell_runs(
    book, tmp_path, typed, cause
):
    trace = tmp_path / "ran"
    book.chapter("one", f"open({str(trace)!r}, 'w')", parameters=PARAMETERS)
    result = book.fairnb("run", "one", "-p", *typed)
    assert (result.exit_code, trace.exists()) == (1, False)
    assert cause in result.output


def test_an_unknown_notebook(book):
    book.chapter("one")
    assert "Choose from one" in book.fairnb("run", "two").output


def test_values_arrive_unchanged(book, caplog):
    values = [
        ">=50K",
        "007",
        "-x",
        "a\"b'c\\",
        "{x} {{y}}",
        "a\nb",
        "é😀",
        '"); 1/0 #',
    ]
    names = [f"v{i}" for i in range(len(values))]
    book.chapter(
        "one",
        f"import json; print(json.dumps([{', '.join(names)}]))",
        parameters="\n".join(f"{name} = '>=1, #'" for name in names),
    )
    typed = [
        word
        for pair in zip(names, values, strict=True)
        for word in ("-p", *pair)
    ]
    result = book.fairnb("run", "one", *typed)
    assert result.exit_code == 0
    assert not re.search("Unable|unknown", result.output + caplog.text)
    assert not (book.root / "_build" / "cache").exists()
    assert json.loads(book.printed("one")) == values


def test_from_another_folder_with_a_foreign_kernel(
    book, tmp_path, monkeypatch
):
    book.write("notebooks/helper.py", "WORD = 'helped'")
    book.chapter(
        "one",
        "from helper import WORD; print(WORD, open(source).read())",
        parameters="source = ''",
    )
    kernel = {
        "argv": ["no-such-python"],
        "display_name": "",
        "language": "python",
    }
    book.write("jupyter/kernels/python3/kernel.json", json.dumps(kernel))
    monkeypatch.setenv("JUPYTER_PATH", str(book.root / "jupyter"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.txt").write_text("found")
    script = f"{book.root.name}/notebooks/one.ipynb"
    assert (
        book.fairnb("run", script, "-p", "source", "mine.txt").exit_code == 0
    )
    assert book.printed("one") == "helped found\n"


def test_other_data_leaves_out_the_papers_cells(book):
    script = book.chapter(
        "one", "print(datasets)", parameters="datasets = ['a']"
    )
    script.write_text(
        script.read_text()
        + '\n# %% tags=["answer"]\npass\n\n# %%\nprint("paper")\n'
    )
    book.fairnb("sync", "--from", "py")
    book.fairnb("run", "one", "-p", "datasets", "b,c")
    assert book.printed("one") == "['b', 'c']\n"
    book.fairnb("run", "one", "-p", "datasets", "a")
    assert book.printed("one") == "['a']\npaper\n"


def test_a_value_that_a_chapter_refuses_is_one_sentence(book):
    code = "from fairnb.prose import stop_unless; stop_unless(n > 0, 'No.')"
    book.chapter("one", code, parameters="n = 1")
    result = book.fairnb("run", "one", "-p", "n", "0")
    assert result.output.splitlines()[-1] == "Error: one: No."


@pytest.mark.parametrize(("name", "told"), [("law", True), ("bank", False)])
def test_a_run_on_the_bundled_edition_says_so(book, name, told):
    book.chapter("one", parameters=f"datasets = [{name!r}]")
    assert ("bundled edition" in book.fairnb("run", "one").output) is told
