"""What trying one program has shown: its row of a table, and its faults."""

from dataclasses import dataclass, field
from typing import Sequence

from bench.table import Column


@dataclass(kw_only=True)
class Row:
    cells: dict[str, str]  # by the title of their column
    faults: list[str] = field(default_factory=list)

    def under(self, columns: Sequence[Column]) -> list[str]:
        return [self.cells.get(column.title, "") for column in columns]

    def judge(self, column: str, cell: str, is_right: bool, fault: str) -> None:
        """A wrong cell is set in bold, and no later verdict makes it right again."""
        if is_right:
            self.cells.setdefault(column, cell)
        else:
            self.cells[column] = f"**{cell}**"
            self.faults.append(fault)
