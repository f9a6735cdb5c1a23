import { useEffect, useRef } from "react";

/** For a panel: it takes the focus when it shows something new, and gives it back when it closes. */
export function useVisit<T extends HTMLElement>(shown: unknown) {
  const ref = useRef<T>(null);
  useEffect(() => {
    const opener = document.activeElement;
    ref.current?.focus({ preventScroll: true });
    return () => {
      if (opener instanceof HTMLElement && document.activeElement === document.body)
        opener.focus({ preventScroll: true });
    };
  }, [shown]);
  return ref;
}
