"""JSON Lines: one record on each line."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import duckdb

from tieout.warehouse.loads import Unreadable
from tieout.warehouse.options import FileOptions, Place
from tieout.warehouse.reading.cells import Stored
from tieout.warehouse.reading.sql import literals, one_file
from tieout.warehouse.reading.text import encoding_notes, open_text
from tieout.warehouse.reading.writer import MAX_COLUMNS, SAMPLE_ROWS, Irregular, Writer, raw_table

Record = dict[str, str]
_DECODER = json.JSONDecoder(parse_float=Stored, parse_constant=str, strict=False)


def read_json_lines(path: Path, place: Place, options: FileOptions, writer: Writer) -> None:
    with open_text(path, options.encoding) as file:
        head = list(islice(_records(file), SAMPLE_ROWS))
        if not any(head):
            raise Unreadable("it is empty")
        keys = dict.fromkeys(key for record in head for key in record)
        if len(head) == SAMPLE_ROWS:
            with suppress(Irregular, duckdb.InvalidInputException):
                _read_directly(path, list(keys), head, place, options, writer)
                return
            keys = dict.fromkeys(key for record in _records(file) for key in record)
        rows = (
            [record.get(key, "") for key in keys] for record in (head if len(head) < SAMPLE_ROWS else _records(file))
        )
        writer.add(writer.spool(list(keys), rows, place), options)
        writer.note(*encoding_notes(file, options))


def _read_directly(
    path: Path, keys: list[str], head: list[Record], place: Place, options: FileOptions, writer: Writer
) -> None:
    """Leave a long file of flat records to DuckDB, for as long as it has no new keys."""
    if options.encoding or len(keys) > MAX_COLUMNS or any("." in key for key in keys):
        raise Irregular
    pointers = literals("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
    cells = ", ".join(f"nullif(cells[{at + 1}], '') AS c{at}" for at in range(len(keys)))
    source = (
        f"(SELECT json, {cells} FROM (SELECT json, json_extract_string(json, [{pointers}]) AS cells "
        f"FROM read_ndjson_objects({one_file(path)}, hive_partitioning = false)))"
    )
    raw = raw_table(keys, [[record.get(key, "") for key in keys] for record in head], place, source, sampled=True)
    irregular = f"(NOT prefix(json, '{{') OR NOT list_has_all([{literals(keys)}], json_keys(json)))"
    writer.add(replace(raw, irregular=irregular), options)


def _records(file: TextIO) -> Iterator[Record]:
    file.seek(0)
    for number, line in enumerate(file, 1):
        text = line.strip().removesuffix(",")
        if not text or text.startswith(("//", "#", "```")):
            continue
        if text.startswith("[") and number == 1:
            yield from _array(text + file.read())
            return
        yield _flat(_parse(text, number), f"line {number:,}")


def _array(text: str) -> Iterator[Record]:
    for number, item in enumerate(_parse(text, 1), 1):
        yield _flat(item, f"item {number:,}")


def _parse(text: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise Unreadable(f"line {line + error.lineno - 1:,} is not valid JSON ({error.msg})") from None
    except (RecursionError, ValueError):
        raise Unreadable(f"line {line:,} is nested too deeply or has too long a number") from None


def _flat(record: Any, where: str, prefix: str = "") -> Record:
    """Nested objects become columns such as address.city; lists stay JSON text."""
    if not isinstance(record, dict):
        raise Unreadable(f"{where} is not a JSON object")
    cells: Record = {}
    for key, value in record.items():
        if isinstance(value, str):
            cells[prefix + key] = value
        elif isinstance(value, dict):
            cells |= _flat(value, where, f"{prefix}{key}.")
        else:
            cells[prefix + key] = "" if value is None else _json(value)
    return cells


def _json(value: Any) -> str:
    if isinstance(value, list):
        return f"[{','.join(map(_json, value))}]"
    if isinstance(value, dict):
        return "{" + ",".join(f"{_json(key)}:{_json(item)}" for key, item in value.items()) + "}"
    return str(value) if type(value) in (int, Stored) else json.dumps(value, ensure_ascii=False)
