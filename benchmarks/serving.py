"""Hold 50 users on the receivables demo, each with their own key, thread and event stream.

python benchmarks/serving.py [SECONDS]

Three settings are timed: one user alone; all users pausing between questions, so that together they ask 20 a second;
and all users asking with no pause. The first event is the empty plan that opens a stream, and the first step is the
event after it. The load is made on the same machine, so it shares the cores.
"""

import asyncio
import json
import random
import sys
import time
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, field
from statistics import median

import httpx2
from measuring import cpu_s, demo, family, memory_mb, p95, serving

from tieout.settings import load_settings
from tieout.store import Store

USERS = 50
PACE = 20
CONVERSATIONS = (
    ("overdue balance by aging bucket",),
    ("top {n} customers by overdue balance",),
    ("total invoice amount by product line", "only {year}"),
    ("how many invoices are over {amount}", "by region"),
    ("total payments by month in {year}",),
    ("average invoice amount by segment",),
    ("how many disputes by reason",),
    ("which customers should go on credit hold",),
)


@dataclass
class Tally:
    first_ms: list[float] = field(default_factory=list)
    step_ms: list[float] = field(default_factory=list)
    whole_ms: list[float] = field(default_factory=list)
    routes: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)


async def ask(client: httpx2.AsyncClient, question: str, thread: str | None, tally: Tally) -> str | None:
    started, arrivals, stream = time.perf_counter(), [], b""
    try:
        async with client.stream("POST", "/api/chat", json={"question": question, "thread_id": thread}) as response:
            response.raise_for_status()
            async for chunk in response.aiter_bytes():
                stream += chunk
                arrivals += [1000 * (time.perf_counter() - started)] * chunk.count(b"\ndata: ")
        answer = json.loads(stream.rpartition(b"\ndata: ")[2])["answer"]
    except (httpx2.HTTPError, KeyError, ValueError) as error:
        tally.errors[repr(error)[:100]] += 1
        return None
    if answer["status"] != "answered":
        tally.errors[f"{answer['status']}: {question}"] += 1
    tally.first_ms.append(arrivals[0])
    tally.step_ms.append(arrivals[1])
    tally.whole_ms.append(arrivals[-1])
    tally.routes[answer["route"]] += 1
    return answer["thread_id"]


async def converse(client: httpx2.AsyncClient, until: float, period_s: float, seed: str, tally: Tally) -> None:
    chance = random.Random(seed)
    due = time.monotonic() + chance.uniform(0, period_s)
    while True:
        thread = None
        values = {
            "n": chance.randint(3, 50),
            "year": chance.randint(2024, 2026),
            "amount": chance.randint(3_000, 50_000),
        }
        for question in chance.choice(CONVERSATIONS):
            if max(due, time.monotonic()) > until:
                return
            await asyncio.sleep(due - time.monotonic())
            due += period_s
            thread = await ask(client, question.format(**values), thread, tally)


async def run(name: str, clients: list[httpx2.AsyncClient], seconds: float, period_s: float, pid: int) -> None:
    tally, started, used_s = Tally(), time.monotonic(), cpu_s(pid)
    await asyncio.gather(
        *(converse(each, started + seconds, period_s, f"{name} {at}", tally) for at, each in enumerate(clients))
    )
    count, processes = len(tally.whole_ms), family(pid)
    waits = "".join(
        f"{median(each):>8.0f}{p95(each):>7.0f}" for each in (tally.first_ms, tally.step_ms, tally.whole_ms)
    )
    print(
        f"{name:<10}{count / (time.monotonic() - started):>10.1f}{waits}"
        f"{1000 * (cpu_s(pid) - used_s) / count:>8.0f}{memory_mb(processes[:1]):>11,.0f}{memory_mb(processes):>8,.0f}"
        f"{tally.errors.total():>8}  {dict(tally.routes)} {dict(tally.errors.most_common(3)) or ''}",
        flush=True,
    )


async def measure(url: str, keys: list[str], seconds: float, pid: int) -> None:
    headers = ({"X-API-Key": key, "Accept": "text/event-stream"} for key in keys)
    clients = [httpx2.AsyncClient(base_url=url, headers=each, timeout=120, trust_env=False) for each in headers]
    while (await clients[0].get("/api/health")).json()["documents"] == "loading":
        await asyncio.sleep(0.5)
    print(f"{'first event, ms':>35}{'first step':>15}{'answer':>15}{'CPU ms':>8}{'memory, MB':>19}")
    print(f"{'answers/s':>20}{'  median    p95' * 3}{'each':>8}{'server':>11}{'all':>8}{'errors':>8}")
    await run("warm-up", clients, seconds / 4, 0, pid)
    await run("one user", clients[:1], seconds / 4, 0.15, pid)
    await run("paced", clients, seconds / 2, USERS / PACE, pid)
    for number in range(1, 5):
        await run(f"flat out {number}", clients, seconds / 2, 0, pid)
    for client in clients:
        await client.aclose()


def main() -> None:
    seconds = float(sys.argv[1]) if sys.argv[1:] else 60
    with demo("receivables") as folder:
        with closing(Store(folder, load_settings())) as store:
            keys = [store.keys.make(f"user {number}")[1] for number in range(USERS)]
        with serving(folder) as server:
            asyncio.run(measure(server.url, keys, seconds, server.pid))


if __name__ == "__main__":
    main()
