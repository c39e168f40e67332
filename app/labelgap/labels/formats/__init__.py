"""Parse label files. Each format's parser gives a `RawLabel`, which assembly.py turns into a `Label`."""
