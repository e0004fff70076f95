import { mediaStore, savedStore } from "./store";

export const theme = savedStore("theme", ["system", "light", "dark"], "system");
const systemIsDark = mediaStore("(prefers-color-scheme: dark)");

export function useDark(): boolean {
  const chosen = theme.use();
  const system = systemIsDark.use();
  return chosen === "system" ? system : chosen === "dark";
}
