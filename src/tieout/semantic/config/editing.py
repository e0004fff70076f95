"""Add to tieout.yaml, leaving every line and comment that a person wrote as it is."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import indent
from typing import Any

import yaml

from tieout.errors import ConfigError
from tieout.saving import write_whole
from tieout.semantic.config.format import FILE_NAME, VERSION
from tieout.semantic.config.loading import load_config
from tieout.semantic.config.writing import dump

Edit = tuple[int, int, str]
"""The span of text to replace, and what with."""


def add_to_config(root: Path, sections: dict[str, Any]) -> None:
    """A value that the file already gives is kept, and a list is added to."""
    path = root / FILE_NAME
    load_config(root)
    try:
        written = path.read_bytes().decode("utf-8-sig") if path.exists() else ""
        text = with_added(written.replace("\r\n", "\n"), sections)
        content = text.replace("\n", "\r\n" if "\r\n" in written else "\n").encode()
        with TemporaryDirectory() as trial:  # Only a file that loads replaces the old one.
            Path(trial, FILE_NAME).write_bytes(content)
            load_config(Path(trial))
        write_whole(path.resolve(), content)
    except (OSError, UnicodeError) as error:
        raise ConfigError(
            f"{FILE_NAME} could not be written: {getattr(error, 'strerror', 'it is not UTF-8')}."
        ) from None


def with_added(text: str, sections: dict[str, Any]) -> str:
    r"""
    >>> print(with_added("a:  # mine\n  b: {c: 1}\n", {"a": {"b": {"c": 2, "d": 3}, "e": 4}, "f": 5}), end="")
    a:  # mine
      e: 4
      b: {d: 3, c: 1}
    <BLANKLINE>
    f: 5
    """
    text = text.removesuffix("\n") + "\n" if text else ""
    node = yaml.compose(text, yaml.BaseLoader)
    if not isinstance(node, yaml.MappingNode):
        return text + dump({"version": VERSION, **sections})
    for start, end, new in sorted(_edits(node, sections, text), reverse=True):
        text = text[:start] + new + text[end:]
    return text


def _edits(node: yaml.Node, added: Any, text: str) -> Iterator[Edit]:
    start, column = node.start_mark.index, node.start_mark.column
    if isinstance(node, yaml.ScalarNode):
        if isinstance(added, dict | list) and not node.style and node.value in ("", "~", "null"):
            yield start, node.end_mark.index, f" {_inline(added)}"
        return
    assert isinstance(node, yaml.CollectionNode)
    new: Any = None
    if isinstance(node, yaml.MappingNode) and isinstance(added, dict):
        present = {key.value: value for key, value in node.value}
        for name in added.keys() & present.keys():
            yield from _edits(present[name], added[name], text)
        new = {name: value for name, value in added.items() if name not in present}
    elif isinstance(node, yaml.SequenceNode) and isinstance(added, list):
        new = [each for each in added if each not in [item.value for item in node.value]]
    if new and node.flow_style:
        yield start + 1, start + 1, _inline(new)[1:-1] + ", " * bool(node.value)
    elif new and column == 0 and isinstance(new, dict):
        yield len(text), len(text), f"\n{dump(new)}"
    elif new:
        line = text.rfind("\n", 0, start) + 1
        yield line, line, indent(dump(new), " " * (len(text[line:]) - len(text[line:].lstrip(" "))))


def _inline(value: Any) -> str:
    return dump(value, flow=True).strip()
