import os

import pytest

from mcp_shared.contract import InvalidInput
from mcp_shared.files.inputs import MAX_INPUT_BYTES, read_input


def test_a_byte_order_mark_and_crlf_are_dropped(tmp_path):
    (tmp_path / "file").write_bytes("\ufeffcafé\r\n".encode())
    assert read_input(tmp_path / "file", "path", "strict") == "café\n"


@pytest.mark.parametrize(
    ("make", "errors", "code"),
    [
        (lambda path: None, "strict", "file_not_found"),
        (lambda path: path.mkdir(), "strict", "not_a_file"),
        (os.mkfifo, "strict", "not_a_file"),
        (lambda path: path.symlink_to(path), "strict", "unreadable_file"),
        (lambda path: path.write_text("café", "cp1252"), "strict", "not_utf8"),
        (lambda path: path.write_text("text", "utf-16"), "replace", "not_utf8"),
        (
            lambda path: path.touch() or os.truncate(path, MAX_INPUT_BYTES + 1),
            "strict",
            "input_too_large",
        ),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_its_cause(tmp_path, make, errors, code):
    make(tmp_path / "file")
    with pytest.raises(InvalidInput) as raised:
        read_input(tmp_path / "file", "spec_path", errors)
    assert [(each.code, each.path) for each in raised.value.findings] == [(code, "spec_path")]
