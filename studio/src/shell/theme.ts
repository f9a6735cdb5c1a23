import { create } from "zustand";

const KEY = "citebus-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

function current() {
  const theme = localStorage.getItem(KEY) ?? (system.matches ? "dark" : "light");
  document.documentElement.dataset.theme = theme;
  return { dark: theme === "dark" };
}

/** It follows the system until the user chooses. */
export const useTheme = create(current);
system.addEventListener("change", () => useTheme.setState(current));

export function toggleTheme() {
  localStorage.setItem(KEY, useTheme.getState().dark ? "light" : "dark");
  useTheme.setState(current);
}
