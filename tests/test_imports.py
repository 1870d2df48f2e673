"""Imports point one way: app, then export, then runtime."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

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
