"""Seeded checks that hold a component, built in or not, to its contract.

`razorbn check-plugin` runs `checks_for`. In a package's own tests, use `each_check`.
"""

from razorbn_plugins.checks.cases import CheckFailed, NotApplicable
from razorbn_plugins.checks.suite import Check, checks_for, each_check

__all__ = ["Check", "CheckFailed", "NotApplicable", "checks_for", "each_check"]
