"""The built-in experiments, one YAML file each."""
