"""A copy of the repository, as a user who has just cloned it would have."""

import shutil
import subprocess

from support.stdio import ROOT, environment


def run(*command, cwd=None, **settings):
    """The command's output. It must succeed."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment(**settings),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def copy_working_tree(folder):
    for name in run("git", "ls-files", "-zco", "--exclude-standard", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    return folder


def clone_working_tree(folder):
    """With uncommitted changes, which `git clone` would leave out."""
    copy_working_tree(folder)
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *author, "commit", "--no-gpg-sign", "-m", "Copy", cwd=folder)
    return folder
