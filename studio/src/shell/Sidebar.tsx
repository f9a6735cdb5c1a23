import { AccessService } from "@v1/access_pb";
import { Role } from "@v1/options_pb";
import { LogOut, Moon, Sun, Waypoints } from "lucide-react";
import { useMe, useRole } from "../api/queries";
import { signOut } from "../api/session";
import { call } from "../api/transport";
import { Conversations } from "../chat/Conversations";
import { useChat } from "../chat/store";
import { IconButton } from "../ui/Button";
import { spoken } from "../ui/format";
import logo from "./logo.svg";
import { href, navigate } from "./route";
import { toggleTheme, useTheme } from "./theme";
import { VIEWS } from "./views";

/** It opens beside the chat. */
function openEditor(current: string) {
  if (current !== "chat") navigate("chat");
  useChat.setState({ panel: "pipeline" });
}

/** The browser forgets the key even if the gateway cannot be told. */
async function leave() {
  await call(AccessService.method.signOut, {}).catch(() => undefined);
  signOut();
}

export function Sidebar({ current }: { current: string }) {
  const name = useMe().data?.principal?.name ?? "";
  const { role } = useRole();
  const { dark } = useTheme();
  return (
    <aside className="sidebar" aria-label="Sidebar">
      <div className="brand">
        <img src={logo} alt="" width={28} height={28} />
        <span>Citebus</span>
      </div>
      <nav aria-label="Views">
        {VIEWS.filter((view) => role >= view.role).map(({ id, label, icon: Icon }) => (
          <a key={id} href={href(id)} title={label} aria-current={id === current ? "page" : undefined}>
            <Icon />
            <span>{label}</span>
          </a>
        ))}
        <button type="button" title="Pipeline editor" onClick={() => openEditor(current)}>
          <Waypoints />
          <span>Pipeline editor</span>
        </button>
      </nav>
      <Conversations />
      <footer>
        <div className="grow">
          <p className="clip">{name}</p>
          <p className="muted small">{spoken(Role[role])}</p>
        </div>
        <IconButton icon={dark ? Sun : Moon} label={dark ? "Light theme" : "Dark theme"} onClick={toggleTheme} />
        <IconButton icon={LogOut} label="Sign out" onClick={() => void leave()} />
      </footer>
    </aside>
  );
}
