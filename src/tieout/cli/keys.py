"""`tieout keys` and `tieout audit`. They open only the store, so they are quick, and work beside a running server."""

from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.options import AsJson, Folder, remember_folder
from tieout.cli.terminal import one_line, print_aside, print_json, say
from tieout.errors import ConfigError

if TYPE_CHECKING:
    from tieout.store import Store

app = typer.Typer(help="Make, list and revoke the keys that a server asks for.", rich_markup_mode=None)


app.callback()(remember_folder)


@app.command()
def create(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="NAME", help="The user. Keys with one name share their threads.")],
    role: Annotated[str | None, typer.Option("--role", metavar="R", help="One under roles: in tieout.yaml.")] = None,
    admin: Annotated[bool, typer.Option("--admin", help="May upload, train and read the audit log.")] = False,
    folder: Folder = None,
) -> None:
    """Make a key, and print it this once."""
    root = _root(folder or context.obj)
    if role is not None:
        from tieout.semantic.config import load_config

        if role not in (roles := load_config(root).roles):
            known = f"Choose from: {', '.join(roles)}." if roles else "Add it under roles: first."
            raise ConfigError(f'tieout.yaml has no role "{role}". {known}')
    with _store(root) as store:
        key, secret = store.keys.make(name, role=role, admin=admin)
    print(secret)
    sees = f"what the role {role} allows" if role else "all data and documents"
    print_aside("note", f"Key {key.id} lets {name} see {sees}. It is not stored, so copy it now.")


@app.command("list")
def list_keys(context: typer.Context, folder: Folder = None, as_json: AsJson = False) -> None:
    """List the keys, without their secrets."""
    from tieout.answer import Cell, Table
    from tieout.cli.tables import show_table

    with _store(_root(folder or context.obj)) as store:
        keys = store.keys.all()
    if as_json:
        for key in keys:
            print_json(key)
    elif keys:
        rows: list[list[Cell]] = [
            [key.id, key.name, key.role or "", key.admin, f"{key.created_at:%F}", str(key.revoked_at or "")[:10]]
            for key in keys
        ]
        show_table(Table(columns=["id", "name", "role", "admin", "created", "revoked"], rows=rows, sql=""))
    else:
        say("There are no keys. Make one with tieout keys create NAME.")


@app.command()
def revoke(
    context: typer.Context,
    which: Annotated[str, typer.Argument(metavar="ID_OR_NAME", help="A key's id, or a user for all of theirs.")],
    folder: Folder = None,
) -> None:
    """End a key and its sessions, at once."""
    with _store(_root(folder or context.obj)) as store:
        for key in store.keys.revoke(which):
            say(f"Revoked key {key.id} of {key.name}.")


def audit(
    context: typer.Context,
    folder: Folder = None,
    user: Annotated[str | None, typer.Option("--user", metavar="NAME", help="Only this user's entries.")] = None,
    last: Annotated[int, typer.Option("--last", metavar="N", min=1, max=10**9, help="How many entries.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Show who asked what, and which SQL ran."""
    with _store(_root(folder or context.obj)) as store:
        entries = store.audit.read(name=user, limit=last)
    for entry in reversed(entries):
        if as_json:
            print_json(entry)
            continue
        who = entry.name + f" ({entry.role})" * bool(entry.role) + f" via {entry.via}" * bool(entry.via)
        say(one_line(f"{entry.at:%F %T}Z {who}: {entry.action} {entry.request} [{entry.outcome}]"))
        for sql in entry.sql:
            say(one_line(sql), "dim", indent=4)


def _root(folder: Path | None) -> Path:
    root = (folder or Path()).expanduser()
    if not root.is_dir():
        raise ConfigError(f"The workspace folder {root} does not exist.")
    return root


def _store(root: Path) -> "closing[Store]":
    from tieout.settings import load_settings
    from tieout.store import Store

    return closing(Store(root, load_settings()))
