"""Nothing hidden is sent to a language model that works for a role."""

import pytest

from tieout import Workspace

CALLS = [
    ("sql", {"sql": "SELECT * FROM customers"}),
    ("sql", {"sql": "SELECT name FROM customers WHERE region = 'Coast'"}),
    ("query", {"question": "number of payments by method"}),
    ("look_up", {"text": "Acme"}),
    ("look_up", {"table": "customers"}),
    ("look_up", {"table": "invoices", "column": "channel"}),
    ("search", {"text": "the director's bonus"}),
    ("explain", {"table": "invoices", "measure": "billings", "start": "2025-01-01", "end": "2025-12-31"}),
    ("predict", {"target": "invoices.late", "where": "channel <> 'Web' AND channel <> 'Post'"}),
]


@pytest.mark.parametrize("tier", ["strong", "tiny"])
def test_prompts_and_tool_results(owner, west, leaks, mock_models, monkeypatch, tier):
    monkeypatch.setenv("TIEOUT_MODEL_TIER", tier)
    monkeypatch.setenv("TIEOUT_ROUTE", "model")

    def sent_for(workspace):
        if tier == "strong":
            mock_models.script(CALLS, ("decline", {"reason": "No."}))
        else:
            mock_models.script("SELECT nme FROM customers", "SELECT name FROM customers WHERE region = 'Coast'")
        mock_models.requests.clear()
        events = list(workspace.stream("Which customers of the Coast region have the best tier?"))
        assert len(mock_models.requests) > 1
        return [each.text for each in mock_models.requests], events

    with Workspace.open(owner.root, model="openai:main") as modelled:
        whole, _ = sent_for(modelled)
        prompts, events = sent_for(modelled.acting_for(west.principal))
    assert leaks(whole)
    assert not leaks([prompts, events])
    assert tier == "tiny" or len(mock_models.requests[-1].results) == len(CALLS)
