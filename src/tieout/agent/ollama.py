"""Ask an Ollama server what it has, and pick the best model that fits this machine."""

import re
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx2
import psutil

from tieout.agent.choices import STRONG_FROM_BILLIONS, Accounts, Choice, ModelUnavailable, Pick, billions

_PORT = 11434
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_DEFAULT_CONTEXT = 4096
_STRONG_CONTEXT = 12_000
_OVERHEAD = 1.2
"""A loaded model takes this much more than its file, for its context."""
_RAM_SHARE = 0.75
_GB = 2**30


@dataclass(frozen=True)
class Downloaded:
    name: str
    bytes: int
    billions: float
    writes: bool
    calls_tools: bool
    context_tokens: int | None
    """As its Modelfile sets it."""
    cloud: bool


class Ollama:
    def __init__(self, accounts: Accounts) -> None:
        written = accounts.ollama_base_url or "127.0.0.1"
        try:
            url = httpx2.URL(written if "://" in written else f"http://{written}")
        except httpx2.InvalidURL:
            raise ModelUnavailable("OLLAMA_BASE_URL or OLLAMA_HOST is not an address.") from None
        # OLLAMA_HOST is also where the server listens, and 0.0.0.0 is no address to call.
        url = url.copy_with(host="127.0.0.1") if url.host in ("", "0.0.0.0") else url
        url = url if url.port or "://" in written else url.copy_with(port=_PORT)
        self.url, self.is_local = str(url).rstrip("/").removesuffix("/v1"), url.host in _LOOPBACK
        self._place, self._key = url.netloc.decode(), accounts.key("ollama")

    def pick(self, name: str) -> Pick:
        listed = self._call("tags")["models"]
        if name == "auto":
            model, why = _best([self._describe(each) for each in listed])
        elif found := [each for each in listed if each["name"].lower() in (name.lower(), f"{name.lower()}:latest")]:
            model, why = self._describe(found[0]), ""
        else:
            raise ModelUnavailable(f'Ollama has no model "{name}". Run: ollama pull {name}')
        choice, local = Choice("ollama", model.name), self.is_local and not model.cloud
        if model.cloud:
            return Pick(choice, "strong", "It runs in Ollama's cloud.")
        if not model.calls_tools or model.billions < STRONG_FROM_BILLIONS:
            cause = (
                f"It has under {STRONG_FROM_BILLIONS} billion parameters" if model.calls_tools else "It calls no tools"
            )
            return Pick(choice, "tiny", f"{why}{cause}.", local, model.context_tokens or _DEFAULT_CONTEXT)
        if (context := model.context_tokens or self._loaded_context(model.name)) < _STRONG_CONTEXT:
            cause = f"Ollama gives it only {context:,} tokens; start Ollama with OLLAMA_CONTEXT_LENGTH=16384"
            return Pick(choice, "tiny", f"{why}{cause} for the strong tier.", local, context)
        return Pick(choice, "strong", f"{why}It calls tools.", local, context)

    def _describe(self, listed: dict[str, Any]) -> Downloaded:
        shown = self._call("show", {"model": listed["name"]})
        abilities = shown.get("capabilities") or ["completion"]
        context = re.search(r"^num_ctx\s+(\d+)", shown.get("parameters") or "", re.M)
        return Downloaded(
            listed["name"],
            listed["size"],
            billions(listed.get("details", {}).get("parameter_size", "")) or 0,
            "completion" in abilities,
            "tools" in abilities,
            int(context[1]) if context else None,
            bool(listed.get("remote_host")) or listed["name"].endswith("cloud"),
        )

    def _loaded_context(self, name: str) -> int:
        """Ollama cuts a longer prompt short without saying so, and tells its limit only for a loaded model."""
        self._call("generate", {"model": name}, timeout_s=300)
        loaded = (each for each in self._call("ps")["models"] if each["name"] == name)
        return int(next((each.get("context_length") for each in loaded), None) or _DEFAULT_CONTEXT)

    def _call(self, path: str, body: dict[str, str] | None = None, timeout_s: float = 10) -> Any:
        headers = {"Authorization": f"Bearer {self._key}"} if self._key else {}
        try:
            with httpx2.Client(trust_env=not self.is_local, timeout=timeout_s, headers=headers) as client:
                response = client.request("POST" if body else "GET", f"{self.url}/api/{path}", json=body)
                return response.raise_for_status().json()
        except (httpx2.HTTPError, ValueError):
            raise ModelUnavailable(f"Ollama does not answer at {self._place}. Start it with: ollama serve") from None


def _best(models: list[Downloaded]) -> tuple[Downloaded, str]:
    usable = [each for each in models if each.writes and not each.cloud]
    if not usable:
        raise ModelUnavailable("Ollama has no downloaded model that writes text. Get one with: ollama pull NAME")
    for room, memory in ((video_memory(), "video memory"), (psutil.virtual_memory().total * _RAM_SHARE, "usable RAM")):
        if fitting := [each for each in usable if each.bytes * _OVERHEAD <= room]:
            best = max(
                fitting, key=lambda e: (e.calls_tools and e.billions >= STRONG_FROM_BILLIONS, e.billions, e.bytes)
            )
            return best, (
                f"Of {len(usable)} downloaded, it is the most capable that fits in {room / _GB:.1f} GB of {memory}: "
                f"{best.billions:g} billion parameters, needing {best.bytes * _OVERHEAD / _GB:.1f} GB. "
            )
    raise ModelUnavailable(f"None of Ollama's models fits in {room / _GB:.1f} GB of {memory}. Pull a smaller one.")


def video_memory() -> int:
    """In bytes, over all NVIDIA cards. Apple's share the RAM."""
    if program := shutil.which("nvidia-smi"):
        with suppress(OSError, ValueError, subprocess.SubprocessError):
            query = [program, "--query-gpu=memory.total", "--format=csv,noheader,nounits"]
            return sum(map(int, subprocess.run(query, capture_output=True, timeout=5).stdout.split())) * 2**20
    return 0
