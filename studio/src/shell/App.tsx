import { Compass, Lock } from "lucide-react";
import { Component, Suspense, useEffect, useRef, type ReactNode } from "react";
import { useMe, useRole } from "../api/queries";
import { useSession } from "../api/session";
import { resumeLayout } from "../pipelines/liveLayout";
import { Button } from "../ui/Button";
import { PageHeader } from "../ui/layout";
import { Notices } from "../ui/notices";
import { Empty, Failure, Loaded, Loading } from "../ui/states";
import { useRoute } from "./route";
import { Sidebar } from "./Sidebar";
import { SignIn } from "./SignIn";
import { VIEWS } from "./views";

export function App() {
  const { key, ended } = useSession();
  return key && !ended ? <SignedIn /> : <SignIn />;
}

function SignedIn() {
  return <Loaded query={useMe()}>{() => <Shell />}</Loaded>;
}

function Shell() {
  const current = useRoute()[0] || "chat";
  const { isAdmin } = useRole();
  const main = useRef<HTMLElement>(null);
  useEffect(() => {
    // If the gateway cannot be reached, the view says so, and the layout stays stored for the next start.
    if (isAdmin) resumeLayout().catch(() => undefined);
  }, [isAdmin]);
  return (
    <div className="shell">
      <Button className="skip" onClick={() => main.current?.focus()}>
        Skip to the content
      </Button>
      <Sidebar current={current} />
      <main ref={main} tabIndex={-1}>
        <Boundary key={current}>
          <Suspense fallback={<Loading />}>
            <CurrentView id={current} />
          </Suspense>
        </Boundary>
      </main>
      <Notices />
    </div>
  );
}

function CurrentView({ id }: { id: string }) {
  const view = VIEWS.find((each) => each.id === id);
  const { role } = useRole();
  if (view && role >= view.role) return <view.View />;
  return (
    <div className="page">
      <PageHeader title={view?.label ?? "Not found"} />
      {view ? (
        <Empty icon={Lock} title="This is for admins">
          Your key's role does not allow it. Ask an administrator if you need it.
        </Empty>
      ) : (
        <Empty icon={Compass} title="There is no such page">
          Choose a view in the sidebar.
        </Empty>
      )}
    </div>
  );
}

/** Catches a view that fails, as when an upgrade has replaced the scripts that it would load. */
class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  state: { error?: Error } = {};
  static getDerivedStateFromError = (error: Error) => ({ error });

  render() {
    return this.state.error ? (
      <Failure error={this.state.error} retry={() => location.reload()} />
    ) : (
      this.props.children
    );
  }
}
