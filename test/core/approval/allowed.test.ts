import { expect, test } from "vitest";
import { decide } from "../../../src/core/approval/decide.ts";
import { resolvePolicy } from "../../../src/core/policy/resolve.ts";

const item = (action) => ({ id: action, action, kind: "plain", text: "" });
const [DEV, PRODUCTION, RISK] = ["deploy-dev", "deploy-production", "pass-risk-gate"].map(item);
const answer = (says, more = {}) => ({
  ...{ source: says, by: { id: 1, login: "ann", bot: false }, via: "comment", at: 0 },
  ...{ says, content: "now", handle: "h", covers: ["deploy-dev"], teams: [], ...more },
});
const BY_LEVEL = { followsLevel: true };
const EXEMPT = { items: [PRODUCTION], allowance: { by: "exemption", reason: "the operator exempts it" } };

test.each(
  [
    ["an action that the level lets run", BY_LEVEL, "allowed", "level"],
    ["the same, at a level that asks", { ...BY_LEVEL, level: "supervised" }, "waiting"],
    ["the same, where the gate does not follow the level", {}, "waiting"],
    ["an action that always asks", { ...BY_LEVEL, items: [PRODUCTION] }, "waiting"],
    ["an unasked action with a risk gate", { ...BY_LEVEL, items: [DEV, RISK] }, "waiting"],
    ["a request with no items", { ...BY_LEVEL, items: [] }, "waiting"],
    ["an unasked action with a yes", { ...BY_LEVEL, answers: [answer("yes")] }, "approved"],
    ["an unasked action with a denial", { ...BY_LEVEL, answers: [answer("no")] }, "denied"],
    [
      "the same, once it is withdrawn",
      { ...BY_LEVEL, answers: [answer("no", { withdrawn: "revoked" })] },
      "allowed",
      "level",
    ],
    ["an exempt action", EXEMPT, "allowed", "exemption"],
    ["an exempt action with a denial", { ...EXEMPT, answers: [answer("no")] }, "denied"],
    ["an exempt action with a blocker", { ...EXEMPT, blocker: "broken" }, "blocked"],
  ].map(([name, given, state, by]) => ({ name, given, state, by })),
)("$name is $state", ({ given, state, by }) => {
  const { level = "autonomous", answers = [], ...question } = given;
  const text = `[autonomy]\nlevel = "${level}"\n`;
  const verdict = decide({
    question: { content: "now", handle: "h", items: [DEV], involved: [], ...question },
    answers,
    policy: resolvePolicy([{ layer: "repo", file: "kotharo.toml", content: { kind: "text", text } }]),
    repo: "acme/shop",
    standings: new Map([[1, { role: "admin", teams: [] }]]),
    unmeetable: new Set(),
  });
  expect([verdict.state, verdict.allowance?.by]).toEqual([state, by]);
  if (by === "level") expect(verdict.allowance?.reason).toContain("kotharo.toml:2");
});
