"""Programs that some tests need, and that uv does not install."""

import shutil

import pytest


def program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on the path")
