"""Pictures of a graph, in layers."""

from pathlib import Path
from typing import Any, ClassVar

import attrs

from razorbn import Format
from razorbn_plugins.pictures.drawing import draw
from razorbn_plugins.pictures.strokes import sketch


@attrs.frozen
class Svg(Format):
    """A picture for the web. Dashed edges have no settled direction; width shows support."""

    kind: ClassVar[str] = "svg"

    def encode(self, content: Any, path: Path) -> bytes:
        return draw(sketch(content), self.kind)


@attrs.frozen
class Png(Svg):
    """The picture as pixels, at most 8,000 each way."""

    kind: ClassVar[str] = "png"


@attrs.frozen
class Pdf(Svg):
    """The picture for print."""

    kind: ClassVar[str] = "pdf"
