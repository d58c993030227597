"""Complementary pivoting (Lemke and Howson, 1964), with the lexicographic rule for degenerate games.

It finds z >= 0, z != 0 with w = 1 - M z >= 0 and w z = 0. With a symmetric game's positive payoffs for M, z
scales to a symmetric equilibrium. With M = [[0, A], [B', 0]], its parts scale to an equilibrium of (A, B).
"""

import time

import numpy as np
from scipy.linalg.blas import dger

from marlwire.data import Array

LEAST_PIVOT = 1e-9
TIE = 1e-11


def follow(matrix: Array, label: int, pivots: int, deadline: float) -> tuple[Array | None, int]:
    """The end of the path that drops `label`, or None if it was not reached; and the pivots that it took."""
    size = len(matrix)
    # The columns are the right-hand side, w and z. So the first size + 1 are in the lexicographic order.
    table = np.asfortranarray(np.column_stack([np.ones(size), np.eye(size), matrix]))
    basis, entering = np.arange(size), size + label
    for taken in range(1, pivots + 1):
        column = table[:, 1 + entering].copy()
        row = _leaving_row(table, column)
        if row is None or time.monotonic() > deadline:
            return None, taken
        scaled = table[row] / column[row]
        table = dger(-1.0, column, scaled, a=table, overwrite_a=True)
        table[row] = scaled
        leaving, basis[row] = int(basis[row]), entering
        if leaving % size == label:
            values = np.zeros(2 * size)
            values[basis] = table[:, 0]
            return values[size:], taken
        entering = (leaving + size) % (2 * size)
    return None, pivots


def _leaving_row(table: Array, column: Array) -> int | None:
    """None only if rounding has spoiled the table."""
    rows = np.flatnonzero(column > LEAST_PIVOT)
    keys = 1  # Most pivots have no tie, and need only the first column.
    while len(rows) > 1:
        ratios = table[rows, :keys] / column[rows, None]
        least = ratios <= ratios.min(axis=0) + TIE
        deciding = least.all(axis=0).argmin()
        if keys > 1 and least[:, deciding].all():
            break
        rows, keys = rows[least[:, deciding]], len(table) + 1
    return int(rows[0]) if len(rows) else None
