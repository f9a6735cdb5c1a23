import { navigate, useRoute } from "../shell/route";
import { PageHeader } from "../ui/layout";
import { Tabs } from "../ui/Tabs";
import "./admin.css";
import { ApplyButton } from "./ApplyDialog";
import { AuditLog } from "./AuditLog";
import { Connections } from "./Connections";
import { Modes, Prompts, Tools } from "./definitions";
import { Keys } from "./Keys";
import { Principals } from "./Principals";
import { Revisions } from "./Revisions";
import { Services } from "./Services";
import { Sources } from "./Sources";

const TABS = [
  ["revisions", "Revisions", [Revisions]],
  ["tools", "Tools", [Tools]],
  ["prompts", "Prompts", [Prompts]],
  ["modes", "Modes", [Modes]],
  ["connections", "Connections", [Connections, Sources]],
  ["keys", "People and keys", [Principals, Keys]],
  ["services", "Services", [Services]],
  ["audit", "Audit log", [AuditLog]],
] as const;

export default function AdminView() {
  const [, wanted] = useRoute();
  const [tab, , parts] = TABS.find(([id]) => id === wanted) ?? TABS[0];
  return (
    <div className="page">
      <PageHeader title="Admin">
        <ApplyButton />
      </PageHeader>
      <Tabs
        label="Admin"
        tabs={TABS.map(([id, label]) => [id, label])}
        value={tab}
        onChange={(id) => navigate("admin", id)}
      >
        <div key={tab} className="page-body stack loose">
          {parts.map((Part, index) => (
            <Part key={index} />
          ))}
        </div>
      </Tabs>
    </div>
  );
}
