import { Upload } from "lucide-react";
import { useState } from "react";
import { useRole } from "../api/queries";
import { TaskList } from "../documents/TaskList";
import { GridPage } from "../grids/GridPage";
import { Grids } from "../grids/Grids";
import { LongRuns } from "../runs/LongRuns";
import { navigate, useRoute } from "../shell/route";
import { SourcePanel, type Quote } from "../source/Source";
import { Button } from "../ui/Button";
import { DropArea, FilePicker } from "../ui/files";
import { PageHeader } from "../ui/layout";
import { Tabs } from "../ui/Tabs";
import { Compare } from "./Compare";
import { ContractReview } from "./ContractReview";
import { Contracts } from "./Contracts";
import { Escalated } from "./Escalated";
import { Matrix } from "./Matrix";
import { Playbooks } from "./Playbooks";
import { Register } from "./Register";
import "./review.css";
import { ScanDialog } from "./ScanDialog";
import { drafts } from "./scanning";

const TABS = [
  ["contracts", "Contracts"],
  ["escalated", "Escalated"],
  ["matrix", "Matrix"],
  ["register", "Register"],
  ["grids", "Grids"],
  ["compare", "Compare"],
  ["playbooks", "Playbooks"],
] as const;

export default function ReviewView() {
  const [, wanted, id, flag] = useRoute();
  const { isEditor } = useRole();
  const [scanning, setScanning] = useState<File[]>();
  const [quote, setQuote] = useState<Quote>();
  if (wanted === "scan" && id) return <ContractReview key={id} id={id} flag={flag} />;
  if (wanted === "grid" && id) return <GridPage key={id} id={id} />;
  const [tab] = TABS.find(([each]) => each === wanted) ?? TABS[0];
  const take = (files: File[]) => files.length && setScanning(files);
  return (
    <DropArea className="page" label="Drop contracts to scan them" disabled={!isEditor} onFiles={take}>
      <PageHeader title="Review">
        {isEditor && <Button onClick={() => setScanning([])}>Scan stored documents</Button>}
        {isEditor && (
          <FilePicker multiple onFiles={take}>
            {(open) => (
              <Button tone="primary" icon={Upload} onClick={open}>
                Scan contracts
              </Button>
            )}
          </FilePicker>
        )}
      </PageHeader>
      <Tabs label="Review" tabs={TABS} value={tab} onChange={(next) => navigate("review", next)}>
        <div key={tab} className="page-body stack">
          {tab !== "playbooks" && <TaskList label="Uploads" of={drafts} />}
          {tab === "contracts" && <LongRuns kind="scan" label="Scans" />}
          {tab === "escalated" && <Escalated />}
          {tab === "contracts" && <Contracts />}
          {tab === "matrix" && <Matrix />}
          {tab === "register" && <Register onOpen={setQuote} />}
          {tab === "grids" && <Grids />}
          {tab === "compare" && <Compare onOpen={setQuote} />}
          {tab === "playbooks" && <Playbooks />}
        </div>
      </Tabs>
      {scanning && <ScanDialog files={scanning} onClose={() => setScanning(undefined)} />}
      <SourcePanel over quote={quote} onClose={() => setQuote(undefined)} />
    </DropArea>
  );
}
