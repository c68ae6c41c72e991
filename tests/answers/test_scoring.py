import pytest

from mwp_core.answers.scoring import gives_key
from mwp_core.worksheet.work import calculated

PERCENT = "7 of 20 beads are glass. What percentage of the beads are glass?"


@pytest.mark.parametrize(
    ("text", "key", "right"),
    [
        (PERCENT, "35%", True),
        (PERCENT, "35", True),
        (PERCENT, "0.35", True),
        (PERCENT, "3500%", False),
        (PERCENT, "65", False),
        ("7 of 20 beads are glass. What fraction of the beads are glass?", "35", False),
    ],
)
def test_a_key_may_leave_out_the_percent_sign_only_where_a_percentage_is_asked_for(text, key, right):
    assert gives_key(text, calculated(text, "7/20"), key) is right
