"""Learn Bayesian networks from tables. Start with `learn`."""

import lazy_loader

__version__ = "0.1.0"

# `__init__.pyi` lists the names. Each is imported on first use: numba loads too slowly for --help.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
