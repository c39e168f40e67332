from tests.toolkits import one_toolkit  # noqa: F401
