"""Ask a peer some questions of a SQLite file. compare.py runs this in Vanna's own environment.

    python peer.py vanna|prompt DATABASE MODEL < conversations.json

It prints a line of JSON for each conversation: the SQL for its last question, the rows or the error, and the time.
"""

import json
import os
import re
import shutil
import sqlite3
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import ollama

HOST = os.environ.get("OLLAMA_BASE_URL", "http://127.0.0.1:11434")
OPTIONS = {"temperature": 0, "seed": 0, "num_ctx": 4096, "num_predict": 400}
SQL_SECONDS = 30
MOST_ROWS = 1_000

Writer = Callable[[list[str]], str]
"""From the questions of a conversation to the SQL for the last."""


def vanna(database: str, tables: list[str], model: str, scratch: Path) -> Writer:
    """As its quick start has it: Chroma, trained on each CREATE TABLE."""
    from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2
    from huggingface_hub import hf_hub_download
    from vanna.legacy.chromadb import ChromaDB_VectorStore
    from vanna.legacy.ollama import Ollama

    class Embedder(ONNXMiniLM_L6_V2):
        """Chroma's default model, from the hub that tieout gets it from."""

        DOWNLOAD_PATH = scratch

        def _download_model_if_not_exists(self) -> None:
            pass

    class Vanna(ChromaDB_VectorStore, Ollama):
        def __init__(self, config: dict[str, object]) -> None:
            ChromaDB_VectorStore.__init__(self, config)
            Ollama.__init__(self, config)

        def log(self, message: str, title: str = "") -> None:
            pass

    (scratch / "onnx").mkdir()
    for name in ("onnx/model.onnx", "tokenizer.json"):
        shutil.copy(hf_hub_download("Xenova/all-MiniLM-L6-v2", name), scratch / "onnx")
    config = {"client": "in-memory", "embedding_function": Embedder(), "ollama_host": HOST, "ollama_timeout": 600}
    peer = Vanna({**config, "model": model, "options": OPTIONS})
    peer.connect_to_sqlite(database)
    for table in tables:
        peer.add_ddl(table)

    def write(questions: list[str]) -> str:
        whole = None
        for question in questions:
            whole = peer.generate_rewritten_question(whole, question)
        return peer.generate_sql(whole, allow_llm_to_see_data=True)

    return write


def prompt(database: str, tables: list[str], model: str, scratch: Path) -> Writer:
    """The schema in a prefix that never changes, so that Ollama reads it once."""
    client = ollama.Client(HOST, timeout=600)
    system = "Answer with one SQLite query and nothing else. The tables are:\n\n" + ";\n".join(tables)

    def write(questions: list[str]) -> str:
        messages = [{"role": "system", "content": system}, {"role": "user", "content": "\n".join(questions)}]
        reply = client.chat(model, messages, options=OPTIONS).message.content
        found = re.search(r"\b(SELECT|WITH\s+\w+\s+AS)\b.*?(?=;|```|$)", reply, re.IGNORECASE | re.DOTALL)
        return found[0] if found else reply

    return write


def answer(write: Writer, db: sqlite3.Connection, questions: list[str]) -> dict[str, object]:
    started = time.perf_counter()
    outcome: dict[str, object] = {"sql": (sql := write(questions))}
    deadline = time.perf_counter() + SQL_SECONDS
    db.set_progress_handler(lambda: time.perf_counter() > deadline, 100_000)
    try:
        outcome["rows"] = db.execute(sql).fetchmany(MOST_ROWS)
    except sqlite3.Error as error:
        outcome["error"] = str(error)
    return {**outcome, "ms": 1000 * (time.perf_counter() - started)}


def main() -> None:
    name, database, model = sys.argv[1:]
    db = sqlite3.connect(f"file:{database}?mode=ro", uri=True)
    tables = [
        sql for (sql,) in db.execute("SELECT sql FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'")
    ]
    ollama.Client(HOST, timeout=600).generate(model, options=OPTIONS)  # Loading the model is not timed.
    with tempfile.TemporaryDirectory() as scratch:
        write = {"vanna": vanna, "prompt": prompt}[name](database, tables, model, Path(scratch))
        for questions in json.load(sys.stdin):
            print(json.dumps(answer(write, db, questions), default=str), flush=True)


if __name__ == "__main__":
    main()
