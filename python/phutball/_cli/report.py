"""Results as the commands print them: JSON for a script, or rows for a person."""

import json
from collections.abc import Collection
from typing import Any

import click

from phutball import Position

Rows = Collection[tuple[str, str]]
"""Labels and their texts."""


def aligned(rows: Rows) -> str:
    return "\n".join(f"{label:<10} {text}" for label, text in rows)


def print_report(position: Position, found: dict[str, Any], rows: Rows, *, as_json: bool) -> None:
    """Print a position and what was found out about it."""
    if as_json:
        click.echo(json.dumps({"position": position.text, **found}))
    else:
        click.echo(f"{position}\n\n{aligned(rows)}" if rows else position)
