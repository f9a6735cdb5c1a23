import { expect, test as base, type Browser, type Page } from "@playwright/test";
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { audit, button, field, open, row, submit } from "../support/fixtures";
import { AUDIENCE, startProvider } from "../support/identityProvider";
import { startSystem, type System } from "../support/system";

type IdentityProvider = Awaited<ReturnType<typeof startProvider>>;

const GROUPS: Record<string, string[]> = {
  lena: ["legal"],
  hugo: ["people", "canteen"],
  nina: ["canteen"],
  lars: ["legal"],
};
const DOCUMENTS = {
  legal: "The notice period of the lease is 45 days.",
  hr: "The notice period of staff is 12 weeks.",
};
const QUESTION = "What is the notice period?";
const RECHECK_SECONDS = 3;

const test = base.extend<object, { provider: IdentityProvider; system: System }>({
  provider: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const provider = await startProvider(GROUPS);
      await use(provider);
      provider.stop();
    },
    { scope: "worker" },
  ],
  system: [
    async ({ provider }, use) => {
      const system = await startSystem({
        CITEBUS_OIDC__ISSUER: provider.issuer,
        CITEBUS_OIDC__CLIENT_ID: "studio",
        CITEBUS_OIDC__CLIENT_SECRET: "the client's secret",
        CITEBUS_OIDC__AUDIENCE: AUDIENCE,
        CITEBUS_OIDC__RECHECK_MINUTES: String(RECHECK_SECONDS / 60),
        CITEBUS_OIDC__GROUPS: JSON.stringify({
          legal: { role: "editor", grants: ["legal:internal"] },
          people: { grants: ["hr:internal"] },
        }),
      });
      provider.serve(system.url);
      for (const [name, text] of Object.entries(DOCUMENTS)) {
        const path = join(system.env.CITEBUS_DATA_DIR, `${name}.txt`);
        await writeFile(path, text);
        await system.cli("connections", "set", name);
        await system.cli("ingest", path, "--connection", name);
      }
      await use(system);
      await system.stop();
    },
    { scope: "worker", timeout: 300_000 },
  ],
});

async function sayName(page: Page, name: string) {
  await page.getByLabel("Name").fill(name);
  await page.keyboard.press("Enter");
}

async function signedIn(browser: Browser, system: System, name: string) {
  const page = await (await browser.newContext()).newPage();
  await page.goto(`${system.url}#/documents`);
  await button(page, "Sign in with your work account").click();
  await sayName(page, name);
  return page;
}

/** As a program gets them, such as an MCP client. */
async function tokensOf(browser: Browser, { issuer }: IdentityProvider, name: string, resource = AUDIENCE) {
  const code_verifier = "v".repeat(50);
  const shared = { client_id: "agent", redirect_uri: `${issuer}/agent`, resource };
  const challenge = {
    code_challenge: createHash("sha256").update(code_verifier).digest("base64url"),
    code_challenge_method: "S256",
  };
  const page = await (await browser.newContext()).newPage();
  await page.goto(
    `${issuer}/auth?${new URLSearchParams({ ...shared, ...challenge, response_type: "code", scope: "openid api" })}`,
  );
  await sayName(page, name);
  await page.waitForURL(/\/agent\?/);
  const code = new URL(page.url()).searchParams.get("code")!;
  await page.context().close();
  const body = new URLSearchParams({ ...shared, grant_type: "authorization_code", code, code_verifier });
  return (await (await fetch(`${issuer}/token`, { method: "POST", body })).json()) as {
    access_token: string;
    id_token: string;
  };
}

function post(system: System, path: string, token: string, body: object = {}) {
  const headers = {
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  return fetch(system.url + path, { method: "POST", headers, body: JSON.stringify(body) });
}

const statusOf = async (system: System, token: string) =>
  (await post(system, "citebus.v1.AccessService/WhoAmI", token)).status;

test("two people in different groups see different documents by every route", async ({ browser, system, provider }) => {
  const { address } = JSON.parse(await readFile(join(system.env.CITEBUS_DATA_DIR, "running.json"), "utf8")) as {
    address: string;
  };
  for (const [name, own, other] of [
    ["lena", "legal", "hr"],
    ["hugo", "hr", "legal"],
  ] as const) {
    const page = await signedIn(browser, system, name);
    await expect(row(page, `${own}.txt`)).toBeVisible();
    await expect(row(page, `${other}.txt`)).toHaveCount(0);

    const token = (await tokensOf(browser, provider, name)).access_token;
    const env = { ...system.env, CITEBUS_ADDRESS: address, CITEBUS_API_KEY: token };
    const tool = {
      jsonrpc: "2.0",
      id: 1,
      method: "tools/call",
      params: { name: "search", arguments: { query: QUESTION } },
    };
    const replies = [
      (await promisify(execFile)("citebus", ["search", QUESTION], { env })).stdout,
      await (await post(system, "citebus.v1.DocumentService/ListDocuments", token)).text(),
      await (
        await post(system, "v1/chat/completions", token, { messages: [{ role: "user", content: QUESTION }] })
      ).text(),
      await (await post(system, "mcp", token, tool)).text(),
    ];
    for (const reply of replies) {
      expect(reply).toContain(`${own}.txt`);
      expect(reply).not.toContain(`${other}.txt`);
    }
  }
  const { principals } = await system.rpc<{ principals: { name: string }[] }>("AccessService/ListPrincipals");
  expect(principals.map(({ name }) => name.split(" ")[0])).toEqual(["admin", "hugo", "lena"]);
});

test("someone in no mapped group gets nothing", async ({ browser, system, provider }) => {
  await expect((await signedIn(browser, system, "nina")).getByText("None of your groups has access")).toBeVisible();
  expect(await statusOf(system, (await tokensOf(browser, provider, "nina")).access_token)).toBe(403);
});

test("a session follows a change of group, and an admin or a sign-out ends it", async ({ browser, system, page }) => {
  const own = await signedIn(browser, system, "lars");
  await expect(row(own, "legal.txt")).toBeVisible();
  for (const [group, file] of [
    ["people", "hr.txt"],
    ["legal", "legal.txt"],
  ] as const) {
    GROUPS.lars = [group];
    await own.waitForTimeout(RECHECK_SECONDS * 1000);
    await own.reload();
    await expect(own.getByRole("row").filter({ hasText: ".txt" })).toContainText([file]);
  }

  await page.goto(system.link);
  await open(page, "Admin");
  await page.getByRole("tab", { name: "People and keys" }).click();
  await audit(page, "admin-sessions");
  await button(row(page, "lars").filter({ hasText: "session" }), "Revoke").click();
  await submit(page, "Revoke");
  await own.reload();
  await expect(own.getByText("The session has been ended")).toBeVisible();
  await expect(field(own, "Access key")).toBeVisible();
  await audit(own, "sign-in-provider");

  await button(own, "Sign in with your work account").click();
  await expect(row(own, "legal.txt")).toBeVisible();
  const secret = (await own.evaluate(() => sessionStorage.getItem("citebus-key")))!;
  await button(own, "Sign out").click();
  await expect.poll(() => statusOf(system, secret)).toBe(401);

  const last = await signedIn(browser, system, "lars");
  await expect(row(last, "legal.txt")).toBeVisible();
  GROUPS.lars = [];
  await last.waitForTimeout(RECHECK_SECONDS * 1000);
  await last.reload();
  await expect(last.getByText("The session has been ended")).toBeVisible();
});

test("a replayed callback is refused, with its cookie or without", async ({ browser, system }) => {
  const page = await (await browser.newContext()).newPage();
  await page.goto(`${system.url}auth/sign-in`);
  const pending = (await page.context().cookies()).find(({ name }) => name === "citebus_sign_in")!;
  const [callback] = await Promise.all([page.waitForRequest(/auth\/callback/), sayName(page, "lena")]);
  await expect(button(page, "Sign out")).toBeVisible();
  for (const cookie of ["", `${pending.name}=${pending.value}`]) {
    expect((await fetch(callback.url(), { headers: { cookie }, redirect: "manual" })).status).toBe(401);
  }
});

test("only a current token of this provider for this audience is taken, under a new signing key too", async ({
  browser,
  system,
  provider,
}) => {
  const { access_token, id_token } = await tokensOf(browser, provider, "lena");
  const [, claims] = access_token.split(".");
  const unsigned = `${Buffer.from('{"alg":"none"}').toString("base64url")}.${claims}.`;
  const stranger = await startProvider(GROUPS);
  stranger.serve(system.url);
  const foreign = (await tokensOf(browser, stranger, "lena")).access_token;
  stranger.stop();
  const forAnother = (await tokensOf(browser, provider, "lena", "urn:other")).access_token;
  for (const token of [unsigned, foreign, forAnother, id_token]) expect(await statusOf(system, token)).toBe(401);
  expect(await statusOf(system, access_token)).toBe(200);

  provider.state.tokenSeconds = 4;
  const [unused, used] = [await tokensOf(browser, provider, "lena"), await tokensOf(browser, provider, "lena")];
  expect(await statusOf(system, used.access_token)).toBe(200);
  await expect.poll(() => statusOf(system, used.access_token)).toBe(401);
  expect(await statusOf(system, unused.access_token)).toBe(401);

  provider.state.tokenSeconds = 600;
  provider.serve(system.url);
  expect(await statusOf(system, (await tokensOf(browser, provider, "lena")).access_token)).toBe(200);
});

test("an MCP client is led to the provider", async ({ system, provider }) => {
  const challenge = (await post(system, "mcp", "", { jsonrpc: "2.0", id: 1, method: "ping" })).headers.get(
    "www-authenticate",
  )!;
  const metadata: unknown = await (await fetch(/resource_metadata="(.+)"/.exec(challenge)![1]!)).json();
  expect(metadata).toMatchObject({ resource: `${system.url}mcp`, authorization_servers: [provider.issuer] });
});
