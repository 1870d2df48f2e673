"""`models`: list, add or remove models."""

import argparse
import importlib.util
import sys
from pathlib import Path

from ...export.install import models as install
from ...export.install import recipes
from ...export.install.remarks import remarks
from ...export.offers import offers
from ...runtime import catalogue, families
from ...runtime.families import family_of
from ...runtime.messages import Message, megabytes
from ...runtime.model import Model
from ...runtime.models import ModelFolder
from ...runtime.settings import Settings
from ...runtime.text import normalise_language
from .. import terminal
from ..terminal import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    parser.set_defaults(language=None)
    listing = actions.add_parser("list", help="what is installed, and what can be (the default)")
    listing.add_argument(
        "--language", help="only those that speak it, such as es; looks in the makers' lists too"
    )
    add = actions.add_parser(
        "add", help="download a model, or take it from a folder; replaces one of that name"
    )
    add.add_argument("name", metavar="NAME", help="a name from `models list`")
    add.add_argument(
        "--from", dest="source", type=Path, metavar="DIR", help="a folder of the published files"
    )
    add_precision(add)
    remove = actions.add_parser("remove", help="delete a model, or its unfinished download")
    remove.add_argument("name", metavar="NAME")


def add_precision(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--precision",
        choices=recipes.PRECISIONS,
        default="int8",
        help="for a model that is exported; int8 by default",
    )


def run(args: argparse.Namespace, settings: Settings) -> None:
    if args.action == "add":
        source = args.source and args.source.expanduser()
        model = install.add_model(
            args.name, settings, source=source, precision=args.precision, progress=terminal.progress()
        )
        entry = catalogue.lookup(args.name)
        report(model, entry.variant if entry else None)
    elif args.action == "remove":
        install.remove_model(args.name, settings)
        terminal.show("removed", name=args.name)
        _warn_of_jobs(args.name, settings)
    else:
        _list(settings, normalise_language(args.language or "", None))


def _warn_of_jobs(model: str, settings: Settings) -> None:
    from ..tasks.job_store import JobStore

    if jobs := JobStore(settings.data / "jobs").using(model):
        warn(Message("jobs_use_model", jobs=", ".join(job.name for job in jobs)))


def report(model: Model, asked_variant: str | None) -> None:
    """Say what has just been installed."""
    if checks := model.precision_check:
        print("Agreement with float32, on these weights:")
        for check in checks:
            print("  {stage:<16}{precision:<16}{decibels:6.1f} dB (at least {least:g})".format_map(check))
    for remark in remarks(model):
        print(remark)
    if asked_variant not in (None, model.variant):
        warn(Message("other_variant", found=model.variant, asked=asked_variant))
    if remedy := missing_extra(model):
        print(f"warning: {remedy}", file=sys.stderr)
    terminal.show("model_installed", folder=model.folder, about=_describe(model))


def missing_extra(model: Model) -> str:
    """What to install before `model` can speak; empty if nothing."""
    extra = family_of(model).extra
    if not extra or importlib.util.find_spec(extra.module):
        return ""
    return str(Message("needs_extra", purpose=model.name, extra=extra.name))


def _list(settings: Settings, language: str) -> None:
    folder = ModelFolder(settings.models)
    installed = folder.scan()
    entries, warnings = (catalogue.entries(), []) if language == "auto" else offers(language, settings)
    entries = [entry for entry in entries if entry.name not in installed]
    which = ""
    if language != "auto":
        installed = {model.name: model for model in folder.usable() if language in model.languages}
        which = f" for {language}"
    width = max(map(len, [*installed, *(entry.name for entry in entries)]), default=0) + 2
    print(
        f"Installed{which} in {folder.path}:"
        if installed
        else f"No model{which} is installed in {folder.path}."
    )
    for name, model in installed.items():
        print(f"  {name:<{width}}{_describe(model) if isinstance(model, Model) else model}")
    none_left = which and not entries
    print(
        f"\nThere is none{which} to add." if none_left else "\nTo add, with `cosyvoice-lite models add NAME`:"
    )
    for entry in entries:
        size = megabytes(entry.download_bytes)
        print(f"  {entry.name:<{width}}{entry.about} ({' '.join(entry.languages)}; {size} to download)")
    for family in families.families():
        if family.unlisted_about and not which:
            print(f"  and {family.unlisted_about}; `models list --language CODE` names them")
    terminal.warn(*warnings)


def _describe(model: Model) -> str:
    voices = f"{len(model.presets)} voice{'' if len(model.presets) == 1 else 's'}"
    return (
        f"{model.engine}, {model.precision}, {megabytes(model.size)}, {voices} ({' '.join(model.languages)})"
    )
