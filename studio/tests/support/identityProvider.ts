import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider, { type Configuration } from "oidc-provider";

export const AUDIENCE = "urn:citebus";

function signingKey() {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  return { ...privateKey.export({ format: "jwk" }), kid: randomUUID() };
}

/** A real OpenID provider on loopback. A person signs in by typing their name. */
export async function startProvider(groups: Record<string, string[]>) {
  let provider: Provider;
  let gateway = "";
  const server = createServer((request, response) => {
    const url = new URL(request.url!, issuer);
    if (url.pathname === "/agent") return void response.end("The agent's page");
    if (!url.pathname.startsWith("/interaction/")) return void provider.callback()(request, response);
    const accountId = url.searchParams.get("name");
    if (accountId) return void provider.interactionFinished(request, response, { login: { accountId } });
    response.setHeader("content-type", "text/html");
    response.end('<link rel="icon" href="data:,"><form><label>Name <input name="name"></label></form>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const state = { tokenSeconds: 600 };

  const configuration = (): Configuration => ({
    jwks: { keys: [signingKey()] },
    cookies: { keys: ["for tests"] },
    clients: [
      {
        client_id: "studio",
        client_secret: "the client's secret",
        redirect_uris: [`${gateway}auth/callback`],
        grant_types: ["authorization_code", "refresh_token"],
      },
      { client_id: "agent", token_endpoint_auth_method: "none", redirect_uris: [`${issuer}/agent`] },
    ],
    claims: { profile: ["name", "email", "groups"] },
    pkce: { required: () => true },
    issueRefreshToken: (_, client) => client.grantTypeAllowed("refresh_token"),
    rotateRefreshToken: true,
    // Everyone has the same address, which must not make them one person.
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, name: sub, email: "a@example.org", groups: groups[sub] }),
    }),
    extraTokenClaims: (_, token) => ({ groups: groups[(token as { accountId: string }).accountId] }),
    async loadExistingGrant({ oidc }) {
      const grant = new oidc.provider.Grant({ clientId: oidc.client!.clientId, accountId: oidc.session!.accountId });
      grant.addOIDCScope("openid profile");
      for (const resource of [AUDIENCE, "urn:other"]) grant.addResourceScope(resource, "api");
      await grant.save();
      return grant;
    },
    ttl: {
      AccessToken: () => state.tokenSeconds,
      Grant: 600,
      IdToken: 600,
      Interaction: 600,
      RefreshToken: 600,
      Session: 600,
    },
    features: {
      devInteractions: { enabled: false },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_, audience) => ({ scope: "api", audience, accessTokenFormat: "jwt" }),
      },
    },
  });
  return {
    issuer,
    state,
    /** Starts it for a gateway, with a new signing key each time. */
    serve(url: string) {
      gateway = url;
      provider = new Provider(issuer, configuration());
    },
    stop: () => void server.close().closeAllConnections(),
  };
}
