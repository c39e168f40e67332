"""Fill in the HTML and XML templates of this folder, so that outside text stays text."""

from functools import cache

import jinja2

from labelgap.review.export.content import without_controls


def rendered(template: str, **values: object) -> bytes:
    return without_controls(_environment().get_template(template).render(values)).encode()


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
