"""Settings from the environment, with errors that name the variable."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypeVar

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from mcp_shared.contract import Failure, Finding, Outcome


def _split_at(separators: str) -> BeforeValidator:
    def split(given: Any) -> Any:
        if not isinstance(given, str):
            return given
        return [part.strip() for part in re.split(separators, given) if part.strip()]

    return BeforeValidator(split)


def _existing_folders(folders: list[Path]) -> list[Path]:
    for folder in folders:
        if not os.path.isdir(os.path.expanduser(folder)):  # noqa: PTH111, PTH112 (Path's may raise)
            raise ValueError(f"{folder} is not a folder")
    return folders


Words = Annotated[list[str], NoDecode, _split_at(r"[,\s]")]
Folders = Annotated[
    list[Path], NoDecode, _split_at(f"[,{os.pathsep}]"), AfterValidator(_existing_folders)
]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        extra="ignore",
        frozen=True,
        allow_inf_nan=False,
        env_ignore_empty=True,
        env_file_encoding="utf-8-sig",
    )


SettingsT = TypeVar("SettingsT", bound=Settings)


def load_settings(kind: type[SettingsT], env_file: Path | None = None) -> SettingsT:
    """Raises a Failure that names each bad variable, but not its value, which may be a secret."""
    try:
        return kind(_env_file=env_file)
    except UnicodeDecodeError:
        findings = [Finding.error("bad_setting", f"{env_file} is not UTF-8.", "Save it as UTF-8.")]
    except ValidationError as invalid:
        prefix = kind.model_config.get("env_prefix", "")
        findings = [
            Finding.error(
                "bad_setting",
                f"{prefix}{error['loc'][0]}".upper()
                + f": {error['msg'].removeprefix('Value error, ').rstrip('.')}.",
                "Correct it in the server's environment.",
            )
            for error in invalid.errors()
        ]
    raise Failure(Outcome.ERROR, findings)


def bad_setting(message: str, hint: str) -> Failure:
    return Failure(Outcome.ERROR, [Finding.error("bad_setting", message, hint)])


@contextmanager
def needing_the_queue_extra(feature: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as missing:
        message = f"{feature} needs this server's queue extra; {missing.name} is not installed."
        hint = "Install the server again with [queue] after its path, or with --extra queue."
        raise bad_setting(message, hint) from None


def output_base(server: str) -> Path:
    """The working directory, or the user's data folder where a desktop client gave us none."""
    here = Path.cwd()
    is_systems = (windows := os.environ.get("SYSTEMROOT")) and here.is_relative_to(windows)
    usable = here.parent != here and not is_systems and is_writable(here)
    return here if usable else user_data_path(server, appauthor=False)


@cache
def is_writable(folder: Path) -> bool:
    """By trying: on Windows, os.access calls any folder writable."""
    try:
        (probe := folder / f".probe-{secrets.token_hex(8)}").touch(exist_ok=False)
        probe.unlink()
    except OSError:
        return False
    return True
