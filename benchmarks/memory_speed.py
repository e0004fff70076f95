"""What memory adds to a question that it does not answer, and how long a hit takes, on the retail demo.

python benchmarks/memory_speed.py
"""

import time
from dataclasses import replace
from functools import partial
from statistics import median

from measuring import demo, timed

from tieout import Workspace
from tieout.memory.digests import digest
from tieout.store.plans import MAX_KEPT, Plans
from tieout.store.schema import plans

ORDINARY = "average list price by brand"
VERIFIED = "top 5 products by list price"
HITS = {
    "same words": VERIFIED,
    "paraphrase": "which five products have the highest list price",
    "other literal": "top 8 products by list price",
}
RUNS = 101


def added(workspace: Workspace, question: str, label: str, expected: str) -> None:
    """Against the parser alone, in alternation so that both meet the same load."""
    times: dict[str, list[float]] = {"auto": [], "parser": []}
    assert workspace.ask(question).route == expected
    for _ in range(RUNS):
        for route, spent in times.items():
            spent.append(timed(partial(workspace.ask, route=route), question, clock=time.thread_time).ms)
    print(f"{median(times['auto']):6.1f} ms of CPU, against {median(times['parser']):5.1f} with memory off: {label}")


if __name__ == "__main__":
    with demo("retail") as folder, Workspace.open(folder) as workspace:
        added(workspace, ORDINARY, "a miss, nothing remembered", "parser")
        workspace.verify(workspace.ask(VERIFIED).id)
        store = workspace._knowledge.store
        [entry] = Plans(store, "").visible_to(workspace.principal)
        others = [replace(entry, answer_id=str(n), asked=digest(n), gist=digest(-n)) for n in range(MAX_KEPT)]
        store.write(lambda connection: connection.execute(plans.insert(), [vars(each) for each in others]))
        added(workspace, ORDINARY, f"a miss, {MAX_KEPT:,} plans remembered", "parser")
        for label, question in HITS.items():
            added(workspace, question, f"a hit, {label}", "memory")
