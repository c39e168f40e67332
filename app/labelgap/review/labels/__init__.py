"""Labels as a reviewer uses them: listed, read, searched, compared, and traced through their versions."""
