import { create } from "zustand";

const KEY = "citebus-key";
const VIEW = "citebus-view";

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
  if (location.hash === "#signed-in") return void takeSession();
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  history.replaceState(null, "", location.pathname);
  if (isKey(token)) signIn(token);
}

/** Leaves for the identity provider, and remembers the view to come back to. */
export function signInAtProvider() {
  sessionStorage.setItem(VIEW, location.hash);
  location.assign("auth/sign-in");
}

/** The gateway has left the session's secret in a cookie that only this request can take. */
async function takeSession() {
  location.replace(sessionStorage.getItem(VIEW) || "#/");
  sessionStorage.removeItem(VIEW);
  const reply = await fetch("auth/session", { method: "POST" });
  const { key } = (await reply.json()) as { key: string };
  if (key) signIn(key);
}

/** Other characters can't be sent in a header. */
export const isKey = (text: string) => /^[ -~]+$/.test(text);
