/** Requests to the server, what their failures mean, and the cache of their results. */

import { MutationCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import { t } from "../text";
import { toast } from "../ui/overlays";
import { createStore } from "../ui/store";
import type { components, paths } from "./schema";

const RECONNECT_MS = 2000;
const FRESH_MS = 30_000;
/** What a proxy says when the server behind it is down. */
const GATEWAY_FAILURES = [502, 504];

export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const refusedWith = (status: number, error: unknown) => error instanceof Refusal && error.status === status;

export const offline = createStore(false);

export const cache = new QueryClient({
  defaultOptions: {
    // The browser's own idea of being offline says nothing about a server on this machine.
    queries: { networkMode: "always", retry: false, staleTime: FRESH_MS },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _, __, mutation) => mutation.meta?.showsOwnError ?? toast(error.message),
  }),
});

export const api = createClient<paths>({ fetch: reach });

async function reach(request: Request): Promise<Response> {
  const response = await fetch(request).catch(() => request.signal.throwIfAborted());
  if (response && !GATEWAY_FAILURES.includes(response.status)) {
    const isJson = response.status === 200 && response.headers.get("Content-Type") === "application/json";
    return isJson ? new Response(withLongIntegersQuoted(await response.text())) : response;
  }
  void reconnect();
  throw new Error(t("The server cannot be reached."));
}

/** A JavaScript number would change the last digits of a 19-digit account number, so such a cell becomes text. */
export function withLongIntegersQuoted(json: string): string {
  if (!/[[,:]-?\d{16}/.test(json)) return json;
  return json.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token,
  );
}

async function reconnect() {
  if (offline.get()) return;
  offline.set(true);
  for (let back = false; !back;) {
    await new Promise((resume) => setTimeout(resume, RECONNECT_MS));
    back = (await fetch("/auth/session").catch(() => null))?.ok ?? false;
  }
  offline.set(false);
  await cache.invalidateQueries();
}

/** The body of a successful response. Any other is thrown, with the server's own words. */
export async function body<Data>(sent: Promise<{ data?: Data; error?: unknown; response: Response }>): Promise<Data> {
  const { data, error, response } = await sent;
  if (response.ok) return data as Data;
  if (response.status === 401) void cache.invalidateQueries({ queryKey: ["session"] });
  const said = (error as Partial<components["schemas"]["ErrorBody"]> | undefined)?.error?.message;
  throw new Refusal(said ?? `${response.status} ${response.statusText}`, response.status);
}
