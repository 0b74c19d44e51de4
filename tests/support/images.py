"""A Dockerfile's commands, run without a Docker engine in a folder that stands for `/`."""

import json
import os
import re
import shlex
import shutil
import sys

from support.checkout import run
from support.stdio import ROOT

_OWN_FOLDERS = re.compile(r"(?<![\w./])/(?=(app|input|kernels|output|source)\b)")
_CHANGES_THE_BASE_IMAGE = ("pip install ", "useradd ")


def instructions(server):
    text = (ROOT / "docker" / f"{server}.Dockerfile").read_text().replace("\\\n", " ")
    return re.findall(r"^([A-Z]+) (.+)$", text, re.MULTILINE)


class Image:
    """This Python and the uv on the path take the base image's place."""

    def __init__(self, server, checkout, folder):
        self.root, self._first_stage = folder / "root", folder / "first-stage"
        self._context = folder / "context"
        for name in re.findall(r"^!(.+)", (checkout / ".dockerignore").read_text(), re.MULTILINE):
            _copy(checkout / name, self._context / name)
        for word, rest in instructions(server):
            getattr(self, f"_{word.lower()}")(rest)
        shutil.rmtree(self._context)
        shutil.rmtree(self._first_stage)
        self._keep_whole_seconds()

    def rooted(self, text):
        return _OWN_FOLDERS.sub(f"{self.root}/", text)

    def _from(self, _):
        if self.root.exists():
            self.root.rename(self._first_stage)
        self.root.mkdir()
        self.settings, self.workdir, self.user = {}, self.root, "root"

    def _env(self, pairs):
        self.settings |= dict(pair.split("=", 1) for pair in shlex.split(self.rooted(pairs)))

    def _workdir(self, path):
        self.workdir = self.root / path.lstrip("/")
        self.workdir.mkdir(exist_ok=True)

    def _copy(self, arguments):
        *sources, target = arguments.split()
        if sources[0] == "--from=build":
            (self._first_stage / sources[1].lstrip("/")).replace(self.root / target.lstrip("/"))
        else:
            for name in sources:
                _copy(self._context / name, self.workdir / target / name)

    def _run(self, command):
        if not command.startswith(_CHANGES_THE_BASE_IMAGE):
            settings = {"UV_PYTHON": sys.executable, **self.settings}
            run("sh", "-c", self.rooted(command), cwd=self.workdir, **settings)

    def _volume(self, path):
        self.volume = self.root / path.lstrip("/")

    def _user(self, user):
        self.user = user

    def _entrypoint(self, words):
        self.entrypoint = json.loads(self.rooted(words))

    def _keep_whole_seconds(self):
        """As a layer does. Other people's files are left alone, being links into uv's cache."""
        for path in self.root.glob("app/lib/*/site-packages/*_mcp/**/*.py"):
            os.utime(path, (int(path.stat().st_mtime),) * 2)


def _copy(source, target):
    if source.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, target)
