import "@fontsource-variable/inter";
import "@fontsource-variable/source-serif-4";
import "./ui/theme.css";
import "./ui/controls.css";
import "./ui/surfaces.css";
import "./shell/shell.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { queries } from "./api/queries";
import { takeToken } from "./api/session";
import { App } from "./shell/App";

takeToken();
addEventListener("hashchange", takeToken);

createRoot(document.getElementById("root")!).render(
  <QueryClientProvider client={queries}>
    <App />
  </QueryClientProvider>,
);
