"""The ways in which dates, times, codes and amounts are written, in any language."""

from . import codes, dates, quantities, signs, times

# The most particular come first.
FIGURES = (*dates.ALL, *codes.ALL, *times.ALL, *quantities.ALL, *signs.ALL)
