import { useEffect, useState } from "react";

const PAUSE_MS = 120;

/** The value, once the typing has paused. */
export function usePaused(value: string): string {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}
