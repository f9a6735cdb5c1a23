import { create } from "zustand";

const KEY = "citebus-key";

/** The key in use, and why the last one was given up. */
export const useSession = create(() => ({
  key: sessionStorage.getItem(KEY) ?? localStorage.getItem(KEY) ?? "",
  ended: "",
}));

export function signIn(key: string, remember = false) {
  const previous = useSession.getState().key;
  forget();
  (remember ? localStorage : sessionStorage).setItem(KEY, key);
  if (previous && previous !== key) location.reload();
  else useSession.setState({ key, ended: "" });
}

/** Every tab of this browser reloads, so that nothing that the key could read stays in memory. */
export function signOut() {
  otherTabs.postMessage("sign-out");
  leave();
}

const otherTabs = new BroadcastChannel("citebus-session");
otherTabs.onmessage = leave;

function leave() {
  forget();
  history.replaceState(null, "", location.pathname);
  location.reload();
}

/** The server no longer takes the key. */
export function expire(reason: string) {
  forget();
  useSession.setState({ ended: reason });
}

function forget() {
  sessionStorage.removeItem(KEY);
  localStorage.removeItem(KEY);
}

/** Signs in with the link that `citebus up` prints, and takes its token out of the address bar. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  history.replaceState(null, "", location.pathname);
  if (isKey(token)) signIn(token);
}

/** Other characters can't be sent in a header. */
export const isKey = (text: string) => /^[ -~]+$/.test(text);
