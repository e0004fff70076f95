from dataclasses import replace

from tieout.access import OWNER
from tieout.store.plans import Entry, Plans, now


def test_plans_are_found_by_either_digest_within_their_scope(store):
    ours, theirs = Plans(store, ""), Plans(store, "a role")
    entry = Entry("exact", "ana", "", "kept", "asked", "other", {"question": "é"}, now())
    theirs.put(replace(entry, answer_id="hidden", role="a role"), [])
    assert (ours.any(), theirs.any()) == (False, True)
    ours.put(entry, ["hidden"])
    for name, state in (("verified", "verified"), ("kept", "kept")):
        ours.put(replace(entry, answer_id=name, state=state, asked=name, gist="gist", changed_at=now()), [])
    assert [each.answer_id for each in ours.like("asked", "gist")] == ["exact", "verified", "kept"]
    assert [each.answer_id for each in ours.visible_to(OWNER)] == ["verified"]
    assert not ours.remove("hidden") and theirs.like("asked", "")[0].plan == {"question": "é"}
