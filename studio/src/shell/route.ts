import { flushSync } from "react-dom";
import { create } from "zustand";

/** Routes lie in the fragment, so no name of a document reaches a proxy's log through them. */
export const href = (...segments: string[]) => `#/${segments.map(encodeURIComponent).join("/")}`;

function current() {
  try {
    return { segments: location.hash.split("/").slice(1).map(decodeURIComponent) };
  } catch {
    return { segments: [] };
  }
}

const useLocation = create(current);
addEventListener("hashchange", () => useLocation.setState(current));

export const useRoute = (): string[] => useLocation().segments;

/** The view has changed when this returns, so the one that was left reads nothing again. */
export function navigate(...segments: string[]) {
  location.hash = href(...segments);
  flushSync(() => useLocation.setState(current));
}
