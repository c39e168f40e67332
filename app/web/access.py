"""Who may do what. A route takes `user: Reader` or `user: Reviewer`; a template reads `request.state.user`."""

import getpass
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from app.core.user import Access, User


async def _reader(request: Request) -> User:
    request.state.user = user = User(getpass.getuser(), Access.REVIEWER, local=True)
    return user


Reader = Annotated[User, Depends(_reader)]


async def _reviewer(user: Reader) -> User:
    if not user.can_review:
        raise HTTPException(403, "A reader may see stored results, but not start runs, upload or decide.")
    return user


Reviewer = Annotated[User, Depends(_reviewer)]
