import type { KeyboardEvent } from "react";

/** On either key, move the focus round the matching elements inside the one that handles the event. */
export function stepFocus(event: KeyboardEvent<HTMLElement>, selector: string, back: string, forward: string) {
  if (event.key !== back && event.key !== forward) return undefined;
  event.preventDefault();
  const items = [...event.currentTarget.querySelectorAll<HTMLElement>(selector)];
  const at = items.indexOf(event.target as HTMLElement) + (event.key === back ? -1 : 1);
  const next = items.at(at % items.length);
  next?.focus();
  return next;
}
