"""The index on disk: passages, their words and their vectors, in one SQLite file that can always be rebuilt."""

import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tieout.documents.passages import Passage, Sentence
from tieout.folder import FileStamp

VERSION = 3
"""Raise this when the schema, the embedding model or the way documents are read changes."""

SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN;
CREATE TABLE IF NOT EXISTS documents (source TEXT PRIMARY KEY, stamp TEXT, digest TEXT, problem TEXT);
CREATE TABLE IF NOT EXISTS passages (id INTEGER PRIMARY KEY, source TEXT, digest BLOB, content TEXT);
CREATE INDEX IF NOT EXISTS passages_by_source ON passages (source);
CREATE INDEX IF NOT EXISTS passages_by_digest ON passages (digest);
CREATE TABLE IF NOT EXISTS vectors (digest BLOB UNIQUE, vector BLOB, signs BLOB);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (name, wording, tokenize = 'porter unicode61');
CREATE TABLE IF NOT EXISTS state AS SELECT 0 AS revision, 0 AS embedded, '' AS model;
COMMIT;
"""


def index_path(root: Path) -> Path:
    return root / ".tieout" / "cache" / "documents" / f"index-{VERSION}.db"


class Index:
    """One connection, for one thread. Any number may read while the holder of the index's lock writes."""

    def __init__(self, connection: sqlite3.Connection, only: Collection[str] | None = None) -> None:
        self._db, self._shown, self._words = connection, "true", "words"
        if only is not None:
            connection.create_function("shown", 1, frozenset(only).__contains__, deterministic=True)
            self._shown = "shown(source)"
            self._words = "words CROSS JOIN passages ON id = words.rowid"

    @classmethod
    @contextmanager
    def reading(cls, root: Path, only: Collection[str] | None = None) -> Iterator["Index"]:
        """The index as it stands now, unaffected by later writes.

        With `only`, other documents are neither found nor counted, so their words do not move a search's confidence.
        """
        connection = sqlite3.connect(f"{index_path(root).as_uri()}?mode=rw", uri=True)
        try:
            connection.execute("BEGIN")
            yield cls(connection, only)
        finally:
            connection.close()

    @classmethod
    @contextmanager
    def writing(cls, root: Path) -> Iterator["Index"]:
        connection = sqlite3.connect(index_path(root))
        try:
            connection.executescript(SCHEMA)
            yield cls(connection)
        finally:
            connection.close()

    def stamps(self) -> dict[str, FileStamp]:
        rows = self._db.execute("SELECT source, stamp FROM documents")
        return {source: FileStamp(*json.loads(stamp)) for source, stamp in rows}

    def is_embedded(self) -> bool:
        return bool(self._value("SELECT embedded FROM state"))

    def revision(self) -> int:
        """Differs whenever the passages or their vectors do."""
        return int(self._value("SELECT revision FROM state"))

    def model(self) -> str:
        """The name of the model that made the vectors."""
        return str(self._value("SELECT model FROM state"))

    def count(self, at_most: int = -1) -> int:
        return int(self._value(f"SELECT count(*) FROM (SELECT 1 FROM passages WHERE {self._shown} LIMIT ?)", at_most))

    def digest(self, source: str) -> str | None:
        digest: str | None = self._value("SELECT digest FROM documents WHERE source = ?", source)
        return digest

    def problems(self) -> list[tuple[str, str]]:
        sql = f"SELECT source, problem FROM documents WHERE problem != '' AND {self._shown} ORDER BY 1"
        return self._db.execute(sql).fetchall()

    def passages_of(self, source: str) -> list[Passage]:
        return list(self._passages("source = ?", source).values())

    def around(self, passage_id: int, reach: int) -> dict[int, Passage]:
        """A passage and its neighbours, by id. Within a document, ids run in reading order."""
        return self._passages("id BETWEEN ? AND ?", passage_id - reach, passage_id + reach)

    def vectors(self) -> Iterator[tuple[int, bytes]]:
        return self._db.execute(f"SELECT id, vector FROM passages JOIN vectors USING (digest) WHERE {self._shown}")

    def token_signs(self, passage_ids: list[int]) -> list[tuple[int, str, bytes]]:
        """The id, source and token signs of each of these passages that has been embedded."""
        sql = "SELECT id, source, signs FROM passages JOIN vectors USING (digest)"
        return self._db.execute(f"{sql} WHERE id IN ({', '.join('?' * len(passage_ids))})", passage_ids).fetchall()

    def count_matching(self, phrase: str, at_most: int) -> int:
        sql = f"SELECT count(*) FROM (SELECT 1 FROM {self._words} WHERE words MATCH ? AND {self._shown} LIMIT ?)"
        return int(self._value(sql, _quoted(phrase), at_most))

    def best_matching(self, phrases: list[str], limit: int) -> list[int]:
        """The passages that hold any of the phrases, best first by BM25."""
        if not phrases:
            return []
        sql = (
            f"SELECT words.rowid FROM {self._words} WHERE words MATCH ? AND {self._shown} ORDER BY bm25(words) LIMIT ?"
        )
        return [each for (each,) in self._db.execute(sql, (" OR ".join(map(_quoted, phrases)), limit))]

    def unembedded(self) -> list[tuple[bytes, int]]:
        """The digest of each wording that has no vector yet, with one passage that has that wording."""
        sql = "SELECT digest, min(id) FROM passages WHERE digest NOT IN (SELECT digest FROM vectors) GROUP BY digest"
        return self._db.execute(sql).fetchall()

    def put(self, source: str, stamp: FileStamp, digest: str, passages: list[Passage], problem: str) -> None:
        name = source.rpartition(".")[0]
        with self._change():
            self._remove(source)
            self._db.execute("INSERT INTO documents VALUES (?, ?, ?, ?)", (source, json.dumps(stamp), digest, problem))
            for passage in passages:
                wording = passage.wording
                content = json.dumps([passage.header_path, passage.page, passage.sentences], ensure_ascii=False)
                row = (source, hashlib.blake2b(wording.encode(), digest_size=16).digest(), content)
                passage_id = self._db.execute("INSERT INTO passages VALUES (NULL, ?, ?, ?)", row).lastrowid
                self._db.execute(
                    "INSERT INTO words (rowid, name, wording) VALUES (?, ?, ?)", (passage_id, name, wording)
                )

    def restamp(self, source: str, stamp: FileStamp) -> None:
        with self._db:
            self._db.execute("UPDATE documents SET stamp = ? WHERE source = ?", (json.dumps(stamp), source))

    def remove(self, source: str) -> None:
        with self._change():
            self._remove(source)

    def use_model(self, name: str) -> None:
        if name != self.model():
            with self._change():
                self._db.execute("DELETE FROM vectors")
                self._db.execute("UPDATE state SET model = ?", (name,))

    def put_vectors(self, rows: list[tuple[bytes, bytes, bytes]]) -> None:
        """Each row is a wording's digest, its vector and its token signs."""
        with self._change():
            self._db.executemany("INSERT INTO vectors VALUES (?, ?, ?)", rows)

    def finish(self) -> None:
        """Vectors are dropped only now, so that a passage that moved to another file keeps its own."""
        with self._db:
            self._db.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT digest FROM passages)")
            self._db.execute("UPDATE state SET embedded = 1")

    @contextmanager
    def _change(self) -> Iterator[None]:
        with self._db:
            # Random, so that an index rebuilt from nothing cannot repeat a revision that a reader remembers.
            self._db.execute("UPDATE state SET revision = random(), embedded = 0")
            yield

    def _remove(self, source: str) -> None:
        self._db.execute("DELETE FROM words WHERE rowid IN (SELECT id FROM passages WHERE source = ?)", (source,))
        self._db.execute("DELETE FROM passages WHERE source = ?", (source,))
        self._db.execute("DELETE FROM documents WHERE source = ?", (source,))

    def _passages(self, condition: str, *parameters: object) -> dict[int, Passage]:
        sql = f"SELECT id, source, content FROM passages WHERE {condition} AND {self._shown} ORDER BY id"
        rows = self._db.execute(sql, parameters)
        return {passage_id: _passage(source, *json.loads(content)) for passage_id, source, content in rows}

    def _value(self, sql: str, *parameters: object) -> Any:
        row = self._db.execute(sql, parameters).fetchone()
        return row and row[0]


def _passage(source: str, header_path: list[str], page: int | None, sentences: list[list[str]]) -> Passage:
    return Passage(source, tuple(header_path), page, tuple(Sentence(*sentence) for sentence in sentences))


def _quoted(phrase: str) -> str:
    """So that a user's word is never read as FTS5 syntax."""
    return '"' + phrase.replace('"', '""') + '"'
