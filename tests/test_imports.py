"""Imports point one way: app, then export, then runtime. A family is known only in its own folders."""

import ast
import re
from importlib.util import resolve_name
from pathlib import Path

import pytest

from cosyvoice_lite.runtime.families import NAMES

ROOT = Path(__file__).parents[1]
WEB = {"fastapi", "starlette", "uvicorn", "grpc", "wyoming"}
NETWORK = {"httpx", "requests", "socket", "http", "huggingface_hub"}
BARRED = {
    "runtime": {"cosyvoice_lite.app", "cosyvoice_lite.export", "onnx", "torch"} | WEB | NETWORK,
    "export": {"cosyvoice_lite.app", "torch"} | WEB,
}


def imports(path):
    package = ".".join(("cosyvoice_lite", *path.relative_to(ROOT).parent.parts))
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", BARRED)
def test_direction(folder):
    found = {(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
    assert len(found) > 100
    assert not {each for each in found if any(f"{each[1]}.".startswith(f"{bar}.") for bar in BARRED[folder])}


SOURCE = [
    path
    for folder in ("app", "export", "runtime", "webui")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".py", ".js", ".html", ".css")
]
ENGINE = re.compile(r"cosyvoice|kokoro|piper|qwen", re.IGNORECASE)
NOT_AN_ENGINE = re.compile(
    r"(?i:cosyvoice[-_ ](<i>)?lite)"  # the product
    r'|official CosyVoice server|cosyvoice\.(proto|binpb|CosyVoice/?|Request)|name\["CosyVoice"'  # a protocol
    r'|"piper\.\w+", "espeak"'  # the library that espeak comes in
)


def family_of(path):
    parts = path.relative_to(ROOT).parts
    folder = parts[2] if parts[:2] == ("runtime", "engines") else parts[1] if parts[0] == "export" else None
    return folder if folder in NAMES else None


def test_only_the_registration_and_the_first_start_name_an_engine():
    assert all(map(ENGINE.match, NAMES))
    naming = {
        path.relative_to(ROOT).as_posix()
        for path in SOURCE
        if not family_of(path) and ENGINE.search(NOT_AN_ENGINE.sub("", path.read_text("utf-8")))
    }
    assert naming == {
        "runtime/families.py",
        "export/install/first_start.py",
        "export/checkpoints/cosyvoice.py",
    }


def test_no_family_imports_another():
    imported = {
        (family_of(path), found[1])
        for path in SOURCE
        if path.suffix == ".py"
        for name in imports(path)
        if (found := re.match(rf"cosyvoice_lite\.(?:runtime\.engines|export)\.({'|'.join(NAMES)})\b", name))
    }
    assert imported == {(name, name) for name in NAMES}
