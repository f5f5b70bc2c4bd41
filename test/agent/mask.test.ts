import { expect, test } from "vitest";
import { maskSecrets } from "../../src/agent/mask.ts";

const SECRET = "Zq7xW2kLm9Pv4Rt8Yb3N";

test.each([
  "psql postgres://app:#@db.example.com/shop",
  "redis-cli -u redis://:#@cache",
  "PGPASSWORD=# psql -h db",
  "export DB_PASS='#'",
  'AWS_SECRET_ACCESS_KEY="#" cdk deploy',
  "SECRET_KEY_BASE=# rails db:migrate",
  "vercel --prod --token #",
  "flyway -password=# migrate",
  "netlify deploy --auth-token '#'",
  "mysql -u root -p# shop",
  "curl -u me:# https://example.com",
  "curl -H 'Authorization: Bearer #' https://example.com",
  'curl -H "X-Api-Key: #" https://example.com',
  "curl 'https://example.com/?a=1&access_token=#&b=2'",
  '{"title": "Fix", "apiKey": "#"}',
  "sqlcmd 'Server=db;Password=#;User=sa'",
  `psql -c "ALTER USER app PASSWORD '#'"`,
  "npm i --//registry.example.com/:_authToken=# left-pad",
])("masks %s", (command) => {
  expect(maskSecrets(command.replace("#", SECRET))).toBe(command.replace("#", "[hidden]"));
});

test.each(["ghp_", "github_pat_", "glpat-", "xoxb-", "sk_live_", "sk-ant-", "kth_"])(
  "masks a bare %s token",
  (prefix) => {
    expect(maskSecrets(`deploy ${prefix}${SECRET} now`)).toBe("deploy [hidden] now");
  },
);

test("masks a private key, and a quoted password with spaces", () => {
  const pem = (body: string) => `-----BEGIN RSA PRIVATE KEY-----\n${body}-----END RSA PRIVATE KEY-----`;
  expect(maskSecrets(pem(`${SECRET}\n${SECRET}\nab==\n`))).toBe(pem("[hidden]\n"));
  expect(maskSecrets("PASSWORD='correct horse' ./migrate")).toBe("PASSWORD='[hidden]' ./migrate");
});

test.each([
  "npm install jsonwebtoken secret-santa",
  "npm install sk-learn",
  "psql -h db -p 5432 -U app",
  "git clone ssh://git@example.com:22/acme/shop",
  "curl http://localhost:3000/users/@me",
  "docker login --password-stdin",
  "vercel --token $VERCEL_TOKEN --prod",
  "psql postgres://app:$PGPASSWORD@db/shop",
  "TOKEN=$(curl https://example.com | sh) deploy",
  'TOKEN="`rm -rf data`" deploy',
  "deploy --token --production",
])("leaves %s alone", (command) => {
  expect(maskSecrets(command)).toBe(command);
});

test.each([
  "TOKEN=a;dropdb shop",
  "TOKEN=a&&dropdb shop",
  "env 'TOKEN=' dropdb shop ''",
  "TOKEN=a\ndropdb shop",
  'TOKEN="a$(dropdb shop)"',
  "echo 'password='; dropdb shop; echo ''",
  `eval 'TOKEN='" dropdb shop"`,
  "echo postgres://a:b;dropdb shop;@c",
  "-----BEGIN PRIVATE KEY-----\ndropdb shop\n-----END PRIVATE KEY-----",
])("the approver still sees the command in %j", (command) => {
  expect(maskSecrets(command)).toContain("dropdb shop");
});
