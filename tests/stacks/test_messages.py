"""The smaller stacks' errors, as their sources word them, with model-labelled causes."""

from pathlib import Path

import pytest

from gpuenv.diagnosis.logs import explain_text

ROWS = [line.split("\t") for line in Path(__file__).with_name("messages.tsv").read_text().splitlines()]


@pytest.mark.parametrize(("cause", "message"), ROWS, ids=[message[-60:] for _, message in ROWS])
def test_a_message_gives_its_cause(cause, message):
    found = [finding.cause for finding in explain_text(message.replace("\\n", "\n"))]
    assert [*found, "none"][0] == cause
