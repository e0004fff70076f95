from tieout.answering.from_predictions.predictors import Predictors
from tieout.predictions.results import PredictRequest
from tieout.steps.explain import explain_step
from tieout.steps.plan import Search


def test_an_explanation_follows_its_relative_period(shop):
    knowledge, question = shop.workspace._knowledge, "what drove the takings last month"

    def step(start, end):
        return explain_step(knowledge.current().model, "orders", "sum(amount)", start, end, where="amount > 0")

    may = shop.plan(question, step("2024-05-01", "2024-05-31"))
    assert shop.ask(question).tables == may.tables
    shop.edit("tieout.yaml", "2024-06-20", "2024-03-10")
    replayed = shop.ask(question)
    assert replayed.route == "memory"
    assert replayed.tables == shop.plan("February", step("2024-02-01", "2024-02-29")).tables != may.tables


def test_rows_are_scored_by_the_newest_predictor_while_the_policy_stands(shop):
    def loans(risky):
        rows = (
            f"{n},{n * 37 % 100},{n * 7 % 50 * 10},{'Yes' if risky(n * 37 % 100) != (n % 9 == 0) else 'No'}"
            for n in range(300)
        )
        shop.write("loans.csv", "loan_id,score,principal,defaulted\n" + "\n".join(rows) + "\n")
        shop.workspace.train("loans.defaulted")

    def scores(answer):
        return {int(row[0]) * 37 % 100 for row in answer.tables[0].rows}

    shop.write("policy.md", "# Reviews\n\nA loan is reviewed when its principal is over $250.\n")
    loans(lambda score: score < 30)
    request = PredictRequest(target="loans.defaulted", where="principal > 250", top=5)
    step = Predictors(shop.workspace._knowledge, shop.workspace.principal).step(request)
    question = "riskiest loans up for review"
    assert max(scores(shop.plan(question, Search("When is a loan reviewed?"), step))) < 30
    loans(lambda score: score > 70)
    replayed = shop.ask(question)
    assert replayed.route == "memory" and min(scores(replayed)) > 70
    shop.edit("policy.md", "$250", "$100")
    assert not shop.recalls(question)
