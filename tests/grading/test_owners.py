import pytest

from fairnb.grading import folder, roster
from fairnb.grading.roster import Student

ROSTER = """\
Student,ID,SIS Login ID,Section
    Points Possible,,,
"Ash, Zoë",10007,zash@example.edu,A
"Ash, Zoë",10008,za2,A
"Birch, Bo",007,bbirch,B
"Cedar, Bo Cy",10010,cedar,B
"""


def read(tmp_path, text, encoding="utf-8"):
    (path := tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    return roster.read(path)


def owners(tmp_path, names, students=()):
    for name in names:
        (path := tmp_path / "in" / name).parent.mkdir(
            parents=True, exist_ok=True
        )
        path.touch()
    files = list(folder.files_in(tmp_path / "in"))
    found = folder.Owners(
        tmp_path / "in", files, "first_audit", list(students)
    )
    return sorted(
        owner.id if isinstance(owner, Student) else owner
        for owner in map(found.of, files)
    )


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"]
)
@pytest.mark.parametrize("separator", ",;\t")
def test_a_roster_as_a_spreadsheet_saves_it(tmp_path, encoding, separator):
    text = f"Name{separator}ID\r\nZoë Ash{separator}007\r\n{separator}\r\n"
    (student,) = read(tmp_path, text, encoding)
    assert (student.id, student.name) == ("007", "Zoë Ash")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("ann\nbo\n", "must name its columns"),
        ("id\nann\nAnn\n", "'ann' twice"),
        ("id,name\n,Ann\n", "Row 2 of roster.csv has no id"),
        ("id\n", "lists no students"),
        ("", "not a roster"),
        ("id\n../ann\n", "cannot be the name of a folder"),
    ],
)
def test_a_bad_roster(tmp_path, text, complaint):
    with pytest.raises(ValueError, match=complaint):
        roster.check_folder_names(read(tmp_path, text))


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("007.ipynb", "007"),
        ("Copy of first_audit_BBirch (2).ipynb", "007"),
        ("lab 1 - Bo Birch.ipynb", "007"),
        ("zash/foundations/first_audit.ipynb", "10007"),
        ("ashzoe_LATE_10008_555123_first_audit.ipynb", "10008"),
        ("Bo Birch_41_assignsubmission_file_/cedar.ipynb", "007"),
        ("Lab 1_bbirch_attempt_2027-01-04-10-00-00_cedar.ipynb", "007"),
        ("12-34 - Bo Cy Cedar - Jan 4, 2027 900 AM - x.ipynb", "10010"),
        ("week 1/section B/cedar.ipynb", "10010"),
        # These fit two students, or none.
        ("Zoe Ash.ipynb", "Zoe Ash"),
        ("bbirch and cedar.ipynb", "bbirch and cedar"),
        ("cedarwood.ipynb", "cedarwood"),
    ],
)
def test_a_file_finds_its_student(tmp_path, name, owner):
    assert owners(tmp_path, [name], read(tmp_path, ROSTER)) == [owner]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("first_audit 007+10010.ipynb", {"007", "10010"}),
        ("Bo Birch and cedar/first_audit.ipynb", {"007", "10010"}),
        ("Bo Birch_41_assignsubmission_file_/za2.ipynb", {"007", "10008"}),
        ("ashzoe_10008_555123_za2+bbirch.ipynb", {"007", "10008"}),
        # Two students have the second name.
        ("bbirch+Zoe Ash.ipynb", {"007"}),
    ],
)
def test_a_shared_file_finds_its_students(tmp_path, name, expected):
    (path := tmp_path / "in" / name).parent.mkdir(parents=True)
    path.touch()
    students = read(tmp_path, ROSTER)
    found = folder.Owners(tmp_path / "in", [path], "first_audit", students)
    assert sorted(s.id for s in found.sharing(path)) == sorted(expected)


def test_a_partner_is_not_found_inside_a_longer_name(tmp_path):
    students = read(tmp_path, "id,name\nlee,Bo Ng\nal2,Ann Lee\n")
    assert [s.id for s in roster.find_all("Ann Lee", students)] == ["al2"]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a.ipynb", "a (1).ipynb", "a_v2.ipynb"], ["a", "a", "a"]),
        (["a/first_audit.ipynb"], ["a"]),
        (["a/draft.ipynb", "a/x.ipynb", "b/x.ipynb"], ["a", "a", "b"]),
        (["all/a.ipynb", "all/b.ipynb"], ["a", "b"]),
        (["zip/all/a/x.ipynb", "zip/all/b/x.ipynb"], ["a", "b"]),
        (
            ["A/a.ipynb", "A/b.ipynb", "A/c.ipynb", "a.ipynb"],
            ["A/a", "A/b", "A/c", "a"],
        ),
        (
            ["first_audit.ipynb", "first_audit (1).ipynb"],
            ["first_audit (1).ipynb", "first_audit.ipynb"],
        ),
        (["a.ipynb", "__MACOSX/._a.ipynb", ".DS_Store"], ["a"]),
    ],
)
def test_students_without_a_roster(tmp_path, names, expected):
    assert owners(tmp_path, names) == expected


@pytest.mark.parametrize("above", ["", "sep=;\n", "Fairness, spring\n\n"])
def test_a_title_and_the_order_of_columns_change_nothing(tmp_path, above):
    (student,) = read(tmp_path, f"{above}Last name;ID;First name\nAsh;007;Zoë")
    assert (student.id, student.name) == ("007", "Zoë Ash")
