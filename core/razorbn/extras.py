"""Libraries that are installed only on request."""

import importlib.metadata
import importlib.util
import json
import shlex
import urllib.parse
import urllib.request

from razorbn.errors import PluginError


def require_extra(extra: str, module: str, purpose: str) -> None:
    """Refuse to go on without `module`, and give the command that installs its extra."""
    if importlib.util.find_spec(module) is None:
        target = shlex.quote(f"{_project_path()}[{extra}]")
        raise PluginError(f"{purpose} needs the extra {extra!r}: pip install {target}")


def _project_path() -> str:
    record = importlib.metadata.distribution("razorbn").read_text("direct_url.json")  # PEP 610
    url = urllib.parse.urlparse(json.loads(record or "{}").get("url", ""))
    return urllib.request.url2pathname(url.path) if url.scheme == "file" else "PATH/TO/razorbn"
