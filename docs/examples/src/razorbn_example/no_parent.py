"""A separator rule."""

import attrs

import razorbn


@attrs.frozen
class NoParent(razorbn.SeparatorRule):
    """Drop a candidate that can be a parent of neither end.

    Whatever depends on a variable depends on its children too. So z is no parent of x if some
    other variable depends on z and not on x.
    """

    def drops(self, evidence, x, y, candidates):
        dependent = evidence.dependent

        def has_stranger(end):
            strangers = ~dependent[end]
            strangers[end] = False
            return (dependent[list(candidates)] & strangers).any(axis=1)

        ruled_out = has_stranger(x) & has_stranger(y)
        return [z for z, out in zip(candidates, ruled_out, strict=True) if out]
