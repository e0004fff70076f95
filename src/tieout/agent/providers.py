"""Connect to a provider, importing only its own library."""

from typing import assert_never

import httpx2
from pydantic_ai.models import Model

from tieout.agent.choices import Accounts, Choice
from tieout.agent.ollama import Ollama


def connect(choice: Choice, accounts: Accounts) -> Model:
    key, url = accounts.key(choice.provider), accounts.url(choice.provider)
    match choice.provider:
        case "openai":
            from pydantic_ai.models.openai import OpenAIChatModel
            from pydantic_ai.providers.openai import OpenAIProvider

            return OpenAIChatModel(choice.name, provider=OpenAIProvider(base_url=url, api_key=key))
        case "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(choice.name, provider=AnthropicProvider(base_url=url, api_key=key))
        case "google":
            from pydantic_ai.models.google import GoogleModel
            from pydantic_ai.providers.google import GoogleProvider

            return GoogleModel(choice.name, provider=GoogleProvider(base_url=url, api_key=key))
        case "groq":
            from pydantic_ai.models.groq import GroqModel
            from pydantic_ai.providers.groq import GroqProvider

            return GroqModel(choice.name, provider=GroqProvider(base_url=url, api_key=key))
        case "ollama":
            from pydantic_ai.models.ollama import OllamaModel
            from pydantic_ai.providers.ollama import OllamaProvider

            server = Ollama(accounts)
            # What is sent to a local model is not masked, so it must not go through a proxy.
            client = httpx2.AsyncClient(trust_env=not server.is_local)
            provider = OllamaProvider(base_url=f"{server.url}/v1", api_key=key, http_client=client)
            return OllamaModel(choice.name, provider=provider)
        case _:
            assert_never(choice.provider)
