// oidc-provider, a certified OpenID Connect server. Its sign-in page takes a person's claims as JSON.
// Usage: node provider.mjs PACKAGE_FOLDER SECRET. It prints its address.

import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const [folder, secret] = process.argv.slice(2);
const { default: Provider } = await import(`${folder}/lib/index.js`);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

const people = new Map();
const provider = new Provider(issuer, {
  clients: [
    { client_id: "reviewapp", client_secret: secret },
    { client_id: "public", token_endpoint_auth_method: "none" },
  ].map((client) => ({ ...client, redirect_uris: ["http://testserver/sign-in/sso/callback"] })),
  claims: { profile: ["preferred_username", "name", "groups", "realm_access"], email: ["email", "email_verified"] },
  features: { devInteractions: { enabled: false } },
  pkce: { required: () => true },
  cookies: { keys: [secret] },
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  findAccount: (_, accountId) => ({ accountId, claims: () => people.get(accountId) }),
});
// The browser tests' server has no fixed port.
provider.Client.prototype.redirectUriAllowed = (address) => address.endsWith("/sign-in/sso/callback");
const answer = provider.callback();

async function signIn(request, response) {
  if (request.method === "GET") {
    response.setHeader("Content-Type", "text/html");
    return response.end('<form method="post"><input name="claims"><button>Continue</button></form>');
  }
  const claims = JSON.parse(new URLSearchParams(await text(request)).get("claims"));
  if (!claims) return provider.interactionFinished(request, response, { error: "access_denied" });
  people.set(claims.sub, claims);
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId: claims.sub, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  const result = { login: { accountId: claims.sub }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

server.on("request", (request, response) => (request.url.startsWith("/interaction/") ? signIn : answer)(request, response));
console.log(issuer);
