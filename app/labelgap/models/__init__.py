"""The trained models that ship with labelgap, their loaders, and the records of retrained ones."""
