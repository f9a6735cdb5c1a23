import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { isKey, signIn, signInAtProvider, useSession } from "../api/session";
import { Button } from "../ui/Button";
import { TextField } from "../ui/fields";
import { Callout } from "../ui/states";
import logo from "./logo.svg";

export function SignIn() {
  const { ended } = useSession();
  const [key, setKey] = useState("");
  const [remember, setRemember] = useState(false);
  const methods = useQuery({
    queryKey: ["sign-in methods"],
    queryFn: async () => (await (await fetch("auth/methods")).json()) as { single_sign_on: boolean },
  });
  const hasProvider = methods.data?.single_sign_on;
  return (
    <main className="sign-in">
      <title>Sign in · Citebus</title>
      <form
        className="card stack"
        onSubmit={(event) => {
          event.preventDefault();
          signIn(key.trim(), remember);
        }}
      >
        <img src={logo} alt="" width={44} height={44} />
        <div>
          <h1>Sign in to Citebus</h1>
          <p className="muted">Answers from your documents, with evidence.</p>
        </div>
        {ended && <Callout tone="danger">{ended}</Callout>}
        {hasProvider && (
          <Button tone="primary" onClick={signInAtProvider}>
            Sign in with your work account
          </Button>
        )}
        <TextField
          label="Access key"
          type="password"
          autoComplete="current-password"
          autoFocus
          value={key}
          onChange={setKey}
          error={
            key.trim() && !isKey(key.trim()) ? "A key has only plain letters, digits and signs. Copy it again." : ""
          }
          help={
            <>
              Your administrator can issue one. The link that <code className="nowrap">citebus up</code> prints also
              signs you in.
            </>
          }
        />
        <label className="row">
          <input type="checkbox" checked={remember} onChange={(event) => setRemember(event.target.checked)} />
          Keep me signed in on this device
        </label>
        <Button type="submit" tone={hasProvider ? undefined : "primary"} disabled={!isKey(key.trim())}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
