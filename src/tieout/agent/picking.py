"""Which model a choice comes to, and in which tier it would be used."""

from dataclasses import replace

from tieout.agent.choices import STRONG_FROM_BILLIONS, Accounts, Choice, ModelStatus, ModelUnavailable, Pick, billions
from tieout.settings import Settings


def pick(choice: Choice, settings: Settings, accounts: Accounts) -> Pick:
    """Contacts no host but Ollama's. Raises ModelUnavailable."""
    if choice.provider == "ollama":
        from tieout.agent.ollama import Ollama

        picked = Ollama(accounts).pick(choice.name)
    elif not accounts.key(choice.provider) and not (choice.provider == "openai" and accounts.openai_base_url):
        raise ModelUnavailable(f"{choice} needs {choice.provider.upper()}_API_KEY, which is not set.")
    elif (size := billions(choice.name)) and size < STRONG_FROM_BILLIONS:
        picked = Pick(choice, "tiny", f"Its name says that it has under {STRONG_FROM_BILLIONS} billion parameters.")
    else:
        picked = Pick(choice, "strong", "It is taken to call tools.")
    if settings.model_tier in ("auto", picked.tier):
        return picked
    return replace(picked, tier=settings.model_tier, why="TIEOUT_MODEL_TIER says so.")


def status(choice: Choice, settings: Settings, accounts: Accounts) -> ModelStatus:
    try:
        picked = pick(choice, settings, accounts)
    except ModelUnavailable as error:
        return ModelStatus(setting=str(choice), ready=False, why=str(error))
    return ModelStatus(
        setting=str(choice),
        ready=True,
        why=picked.why,
        model=str(picked.choice),
        tier=picked.tier,
        masked=not picked.local,
    )
