"""Small files, as text."""

import numpy as np

A, B, C, D = np.random.default_rng(3).poisson([[30], [45], [20], [60]], (4, 12))


FEW = A // 9


def csv(*rows):
    return "".join((row if isinstance(row, str) else line(*row)) + "\n" for row in rows)


def line(*cells):
    return ",".join(f'"{cell}"' if "," in str(cell) else str(cell) for cell in cells)


def weekly(heading, *columns, lead=("Bo",)):
    rows = ([*lead, f"2024-W{at + 1:02}", *cells] for at, cells in enumerate(np.transpose(columns)))
    return csv(heading, *rows)


def people(heading, cells):
    rows = (
        f"P{n},Bo,{'MF'[n % 2]},2024-01-{1 + n % 28:02},{cells[n % len(cells)]}" for n in range(40)
    )
    return "\n".join([f"case id,district,sex,onset,{heading}", *rows])
