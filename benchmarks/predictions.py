"""How good and how quick predictors are.

    python benchmarks/predictions.py quality FOLDER TABLE.COLUMN...
    python benchmarks/predictions.py training [ROWS]
    python benchmarks/predictions.py scoring

`quality` trains in a copy of the folder, and gives scikit-learn's HistGradientBoosting the same columns, one-hot
encoded, on the same folds. `training` makes a table of 30 inputs. `scoring` uses the fraud demo.
"""

import resource
import shutil
import statistics
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import numpy as np
from measuring import timed, times_ms

from tieout import Workspace, demos


def quality(scratch, folder, *targets):
    from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
    from sklearn.metrics import r2_score, roc_auc_score

    from tieout.predictions.folds import FOLDS, Folds
    from tieout.predictions.inputs import coded, numbers
    from tieout.predictions.shelf import Shelf
    from tieout.warehouse.quoting import identifier

    shutil.copytree(folder, scratch, dirs_exist_ok=True, copy_function=shutil.copyfile)
    scratch.chmod(0o700)
    with Workspace.open(scratch) as workspace:
        for report in map(workspace.train, targets):
            predictor = Shelf(scratch).load(report.target)
            card = predictor.card
            sql = f"SELECT {', '.join(map(identifier, card.kinds))} FROM {identifier(card.table)}"
            columns = {each.name: each for each in workspace._knowledge.warehouse.arrays(sql, max_rows=10**7).columns}
            of_row = predictor.score_rows(columns)[1]
            blocks = [
                np.eye(len(array.labels) + 1)[array.values] if array.kind == "text" else numbers(array)[:, None]
                for array in map(columns.get, report.features)
            ]
            rows, target = np.hstack(blocks)[of_row >= 0], columns[card.column]
            values = (coded(target)[0] if report.classes else numbers(target))[of_row >= 0]
            folds, scores = Folds(of_row[of_row >= 0], "", in_time=of_row.max() == FOLDS), []
            for learnt, held in map(folds.split, range(FOLDS)):
                if report.classes:
                    model = HistGradientBoostingClassifier(random_state=0).fit(rows[learnt], values[learnt])
                    chances = model.predict_proba(rows[held])
                    chances = chances[:, 1] if len(report.classes) == 2 else chances
                    scores.append(roc_auc_score(values[held], chances, multi_class="ovr"))
                else:
                    model = HistGradientBoostingRegressor(random_state=0).fit(rows[learnt], values[learnt])
                    scores.append(r2_score(values[held], model.predict(rows[held])))
            metric, ours = next(iter(report.metrics.items()))
            print(f"{report.target}: {metric} {ours:.3f} ({report.learner}), against {np.mean(scores):.3f}")


def training(scratch, rows="1000000"):
    numbers = ", ".join(f"round(sqrt(-2 * ln(1 - random())) * cos(6.2832 * random()), 4) AS x{at}" for at in range(24))
    texts = ", ".join(f"'v' || floor(random() * {size})::INT AS c{size}" for size in (3, 5, 8, 20, 50, 150))
    signal = "x0 + x1 * x2 + sin(2 * x3) + abs(x4) - 0.5 * x5 + 0.3 * (x6 + x7 + x8) + (c8 < 'v3')::INT - 3"
    duckdb.sql(
        f"SELECT setseed(0); COPY (SELECT *, random() < 1 / (1 + exp(-({signal}))) AS happened "
        f"FROM (SELECT range AS id, {numbers}, {texts} FROM range({int(rows)}))) TO '{scratch / 'events.parquet'}'"
    )
    started, used = time.perf_counter(), time.process_time()
    with Workspace.open(scratch) as workspace:
        report = workspace.train("events.happened")
    seconds, cpu = time.perf_counter() - started, time.process_time() - used
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"{report.rows:,} rows by {len(report.features)} inputs, loaded and trained in {seconds:.1f} s")
    print(f"({cpu:.1f} s of CPU, {peak:.1f} GB); {report.learner}, ROC-AUC {report.metrics['roc_auc']:.3f}")


def scoring(scratch):
    demos.generate("fraud", scratch)
    target, case = "transactions.is_fraud", {"amount": 1250, "is_international": True, "hour": 3}
    with Workspace.open(scratch) as workspace:
        print(f"{'train on 200,000 rows':32}{timed(workspace.train, target).ms / 1000:8.1f} s")
        tasks = {
            "score one stored row": lambda at: workspace.predict(target, key=f"T{1 + 997 * at:06}"),
            "score one described case": lambda at: workspace.predict(target, case=case | {"account_age_days": at}),
            "rank 200,000 rows": lambda at: workspace.predict(target, top=10),
            "ask about one row": lambda at: workspace.ask(f"How suspicious is transaction T{1 + 991 * at:06}?"),
            "ask for the top five": lambda at: workspace.ask("The five most suspicious transactions, and why"),
        }
        for name, task in tasks.items():
            times = times_ms(task, range(21))
            print(f"{name:32}{statistics.median(times[1:]):8.1f} ms (first {times[0]:.0f} ms)")


if __name__ == "__main__":
    commands = {"quality": quality, "training": training, "scoring": scoring}
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    with TemporaryDirectory() as folder:
        commands[sys.argv[1]](Path(folder), *sys.argv[2:])
