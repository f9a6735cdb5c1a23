import { X } from "lucide-react";
import { useId, useLayoutEffect, useRef, useState, type ReactNode } from "react";
import { useAction } from "../api/queries";
import { Button, IconButton } from "./Button";
import { Problem } from "./states";

interface Props {
  title: string;
  onClose: () => void;
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, onClose, wide, children }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    dialog.querySelector<HTMLElement>("input:enabled, textarea, select:enabled")?.focus();
    // Closing it gives the focus back to what opened it.
    return () => dialog.close();
  }, []);
  return (
    <dialog ref={ref} className={`dialog ${wide ? "wide" : ""}`} aria-labelledby={heading} onClose={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <IconButton icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

interface FormProps extends Props {
  submit: string;
  act: () => Promise<unknown>;
  danger?: boolean;
  disabled?: boolean;
}

/** Closes when its action has succeeded. A refusal is shown in it, and loses nothing that was typed. */
export function FormDialog({ submit, act, danger, disabled, children, ...dialog }: FormProps) {
  const action = useAction(() => act().then(dialog.onClose), { showsError: true });
  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          action.mutate();
        }}
      >
        <div className="dialog-body stack">{children}</div>
        <footer>
          <Problem error={action.error} />
          <Button onClick={dialog.onClose}>Cancel</Button>
          <Button type="submit" tone={danger ? "danger" : "primary"} busy={action.isPending} disabled={disabled}>
            {submit}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}

interface ConfirmProps extends Omit<FormProps, "onClose" | "danger"> {
  trigger: (open: () => void) => ReactNode;
}

/** Asks before something that can't be undone. */
export function Confirm({ trigger, children, ...form }: ConfirmProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      {trigger(() => setOpen(true))}
      {open && (
        <FormDialog {...form} danger onClose={() => setOpen(false)}>
          <p>{children}</p>
        </FormDialog>
      )}
    </>
  );
}
