"""The parent-set cache: for each variable, the scored parent sets that could be in an optimum.

`building.build_parent_sets` makes it for any score, and `sets.ParentSets` holds it.
"""
