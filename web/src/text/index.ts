import { savedStore } from "../ui/store";
import { portuguese } from "./portuguese";

/** Interface text is written in English. The compiler refuses any that has no translation. */
export type Message = keyof typeof portuguese;

export const language = savedStore("language", ["en", "pt-BR"], navigator.language.startsWith("pt") ? "pt-BR" : "en");

export function t(message: Message, values: Record<string, string | number> = {}): string {
  const text: string = language.get() === "en" ? message : portuguese[message];
  return text.replace(/\{(\w+)\}/g, (_, name: string) => values[name]?.toLocaleString(language.get()) ?? "");
}

export function rowCount(n: number): string {
  return t(n === 1 ? "1 row" : "{n} rows", { n });
}

export function duration(ms: number): string {
  return ms < 1 ? "<1 ms" : ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function capital(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function count(n: number | null | undefined): string {
  return n?.toLocaleString(language.get()) ?? "";
}

export function day(iso: string): string {
  return new Date(iso).toLocaleDateString(language.get(), { dateStyle: "long", timeZone: "UTC" });
}
