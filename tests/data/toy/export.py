"""The toy family's other half, for export/toy. Its published model is a pitch in a text file."""

import numpy as np

from ...runtime.engines.toy import RATE
from ...runtime.model import Preset
from ..install.recipes import Description, Exporter, Files, Recipe

FILES = ("hertz.txt",)


def convert(source, space, progress):
    np.savez(space.staging / "bee.npz", hertz=int((source / "hertz.txt").read_text()))
    return Description("toy", "fp32", RATE, ["en"], [Preset("bee", "en", file="bee.npz")], {})


EXPORTER = Exporter(FILES, lambda order: Recipe(Files(order.repo, FILES, FILES), convert))
