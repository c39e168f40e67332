"""`labelgap user`."""

import datetime
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from labelgap.cli.terminal import Json, print_json, say, warn
from labelgap.core.errors import BadInput
from labelgap.core.user import Access

if TYPE_CHECKING:
    from labelgap.store.accounts import Accounts, Token

cli = typer.Typer(help="Manage the accounts of a shared server.", no_args_is_help=True)
tokens = typer.Typer(help="Manage the API tokens that programs sign in with.", no_args_is_help=True)
cli.add_typer(tokens, name="token")

Name = Annotated[str, typer.Argument(help="The account's name.")]
_ROLES = "A reader sees stored results. A reviewer also starts runs, uploads and decides."


@cli.command()
def add(name: Name, role: Annotated[Access, typer.Option(help=_ROLES)] = Access.REVIEWER) -> None:
    """Add an account. Asks for its password, or reads it from a pipe."""
    from labelgap.admin.accounts import add_user, unused_name

    accounts = _accounts()
    user = add_user(accounts, unused_name(accounts, name), role, _ask_password())
    say(f"Added {user.name} as a {user.role}.")
    if len(accounts.users()) == 1:
        warn("From now on the server asks everyone to sign in, on this computer too.")


@cli.command("list")
def list_users(as_json: Json = False) -> None:
    """Show the accounts."""
    users = _accounts().users()
    if as_json:
        print_json([{"name": user.name, "role": user.role} for user in users])
    else:
        lines = [f"{user.role:<9} {user.name}" for user in users]
        say("\n".join(lines) or "There are no accounts. `labelgap user add NAME` makes one.")


@cli.command()
def remove(name: Name) -> None:
    """Remove an account, with its sessions and tokens. Its decisions stay."""
    from labelgap.admin.accounts import known_name

    accounts = _accounts()
    accounts.remove(name := known_name(accounts, name))
    say(f"Removed {name}.")
    if not accounts.users():
        warn(
            "That was the last account. A running server now lets nobody in. "
            "Once restarted, it serves this computer only, without signing in."
        )


@cli.command()
def password(name: Name) -> None:
    """Set a new password, end the account's sessions, and lift a block after failed sign-ins."""
    from labelgap.admin.accounts import change_password, known_name

    accounts = _accounts()
    change_password(accounts, name := known_name(accounts, name), _ask_password())
    say(f"Changed the password of {name}, and ended its sessions. Its API tokens still work.")


@cli.command("role")
def set_role(name: Name, role: Annotated[Access, typer.Argument(help=_ROLES)]) -> None:
    """Change what an account and its tokens may do."""
    from labelgap.admin.accounts import known_name

    accounts = _accounts()
    accounts.set_role(name := known_name(accounts, name), role)
    say(f"{name} is now a {role}.")


@tokens.command("add")
def add_token(
    name: Name,
    purpose: Annotated[str, typer.Option(help="A reminder of what uses it.")] = "",
    days: Annotated[int | None, typer.Option(min=1, max=3_650, help="Let it expire.")] = None,
    as_json: Json = False,
) -> None:
    """Print a new token, which acts as this account. It is shown only once."""
    from labelgap.admin.accounts import issue_token

    token, secret = issue_token(_accounts(), name, purpose, days)
    if as_json:
        print_json(_described(token) | {"token": secret})
    else:
        say(secret)
        warn(f"This is token {token.id}, shown only once. Send it as `Authorization: Bearer TOKEN`.")


@tokens.command("list")
def list_tokens(as_json: Json = False) -> None:
    """Show the tokens that work, without their secrets."""
    described = [_described(token) for token in _accounts().tokens()]
    if as_json:
        print_json(described)
    else:
        line = "{id}  {account}  made {created}, expires {until}  {purpose}"
        lines = [line.format(**token, until=token["expires"] or "never").strip() for token in described]
        say("\n".join(lines) or "There are no tokens. `labelgap user token add NAME` makes one.")


@tokens.command()
def revoke(number: Annotated[int, typer.Argument(min=1, max=2**62, help="From `token list`.")]) -> None:
    """Stop a token from working, at once."""
    if not _accounts().revoke_token(number):
        raise BadInput(f"There is no token {number}. `labelgap user token list` shows them.")
    say(f"Revoked token {number}.")


def _accounts() -> "Accounts":
    from labelgap.core.settings import load_settings
    from labelgap.store.store import Store

    return Store(load_settings()).accounts


def _ask_password() -> str:
    """Never an option, which would show in the shell's history and the list of processes."""
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _described(token: "Token") -> dict[str, object]:
    return {
        "id": token.id,
        "account": token.account,
        "purpose": token.purpose,
        "created": datetime.date.fromtimestamp(token.created),
        "expires": token.expires and datetime.date.fromtimestamp(token.expires),
    }
