from tests.resources import shared_resources  # noqa: F401
