"""How graphs show themselves in Jupyter."""

from pathlib import Path
from typing import Any

_MOST_EDGES = 400  # more would keep the cell waiting for its layout


def picture(content: Any, edges: int) -> str | None:
    """Return SVG, or None to leave the notebook with the text."""
    from razorbn.storage import format_of

    path = Path("picture.svg")
    return format_of(path).encode(content, path).decode() if edges <= _MOST_EDGES else None
