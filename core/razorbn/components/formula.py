"""Which of its two forms a score or test is written in."""


def is_compiled(component: object) -> bool:
    """Tell whether `compiled` does the work. A subclass's `local` overrides its base's."""
    forms = [vars(cls).keys() & {"local", "compiled"} for cls in type(component).__mro__]
    *overrides, _ = filter(None, forms)  # the last are the base class's placeholders
    return bool(overrides) and "compiled" in overrides[0]
