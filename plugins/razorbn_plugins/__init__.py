"""The built-in components, written against the same interfaces as any third party's."""
