"""Nothing is misread or dropped in silence."""

import pytest


@pytest.mark.parametrize(
    "text",
    [
        "2 1 0.1\n-0.5",
        "3\n2, 1, 0.1",
        "3\ncat 2\ndog 1",
        "logits\n2 1",
        "cat dog\n2 1 0.1",
        "cat dog bird\nlogits\n2 1 0.1",
        "2\n-\n1",
        "7\ncat 2\ndog 1\ndtype: int64",
        "cat 2\ndog 1\nT = 2",
        "2 1 0.1\n(T=2)",
    ],
)
def test_each_pasted_line_is_a_row_a_header_or_a_title(cli, text):
    assert cli("explain", "--logits", text).refused("logits: ")


@pytest.mark.parametrize(
    "text",
    [
        "   cat  dog\n7    2    1",
        "       cat  dog\nindex\nfirst    2    1",
        "cat  dog\n0  2.0  1.0\n1  2.0  1.0",
        "0    1\nfirst  2.0  1.0",
    ],
)
def test_a_header_with_no_corner_needs_more_than_its_length(cli, text):
    assert cli("explain", "--logits", text, "--sample", 0, "--json").json["logits"] == [2, 1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cat,dog\n2,1,0.1", "no name for column 3"),
        ("cat,,bird\n2,1,0.1", "no name for column 2"),
        ("dog,cat,bird\nlogits\n2,1,0.1", "row of units"),
        ("T = 2\n2,1,0.1", "is no title"),
        ("T: 2\ncat,dog,bird\n2,1,0.1", "is no title"),
    ],
)
def test_a_header_is_never_dropped_and_a_setting_is_no_title(cli, saved, text, cause):
    assert cli("explain", saved("z.csv", text)).refused(cause)


def test_a_column_of_text_is_named_in_a_note(cli, saved):
    ran = cli("explain", saved("z.csv", "cat,dog,notes\n2.5,1.5,checked"), "--json")
    assert ran.json["logits"] == [2.5, 1.5]
    assert '"notes" is left out' in ran.err
