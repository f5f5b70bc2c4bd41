import { readdirSync, readFileSync } from "node:fs";
import { micromark } from "micromark";
import { decide } from "../../../src/core/approval/decide.ts";
import { renderCard, renderStatus } from "../../../src/core/cards/card.ts";
import { sharedCheck } from "../../../src/core/cards/check.ts";
import { createOnce } from "../../../src/core/once.ts";
import { resolvePolicy } from "../../../src/core/policy/resolve.ts";
import { code, codeBlock } from "../../../src/core/text.ts";
import { readComment } from "../../../src/engine/commands/inputs.ts";
import { findOwnText } from "../../../src/engine/commands/own-text.ts";
import { parseCommands } from "../../../src/engine/commands/parse.ts";
import { runCommand } from "../../../src/engine/commands/run-command.ts";
import { commandsOf } from "../../../src/engine/feature.ts";
import { trustedDenialRecord } from "../../../src/engine/restore/clicked-denials.ts";
import { malformed } from "../../../src/gates/refs/commands.ts";
import { endings } from "../../../src/gates/refs/endings.ts";
import { restoreAdvice } from "../../../src/gates/shared/backups.ts";
import { FEATURES as features } from "../../../src/service/features.ts";

const HEAD = "3f2a9c1d04be";
const ann = { id: 1, login: "ann", bot: false };
const policy = resolvePolicy([]);
const read = (body: string) => readComment({ features }, { id: 1, nodeId: "", by: ann, at: 0 }, body);

const MERGE = { id: "merge", action: "merge", kind: "plain", text: "Merge it" };
const RISK = { id: "risk:billing", action: "pass-risk-gate", kind: "named", text: "A label" };
const answer = (says: string, reason?: string) => ({
  ...{ source: says, by: ann, via: "comment", at: 0, content: "c", handle: HEAD },
  ...{ says, reason, covers: ["merge"], teams: [] },
});

function view({ items = [MERGE], answers = [], ...more } = {}) {
  const question = { content: "c", handle: HEAD, items, involved: [] };
  const standings = new Map([[1, { role: "write", teams: [] }]]);
  const verdict = decide({ question, answers, policy, repo: "acme/shop", standings, unmeetable: new Set() });
  const url = "https://kotharo.example/requests/0a1b2c3d";
  const shown = { title: "merge `fix/a` into `main`", notes: [], sections: [], involved: [], level: policy.level };
  return { ...shown, requestId: "0a1b2c3d", url, handle: HEAD, token: "t", verdict, ...more };
}

async function reply(typed: object, role = "write") {
  const job = { features, policy, people: { role: async () => role } };
  return (await runCommand(job, { attempt: { by: ann }, typed })).reply;
}

const swap = { ref: "refs/heads/spike", from: HEAD, to: HEAD };
const TEXTS: Record<string, () => string | Promise<string>> = {
  "a waiting card": () => renderCard(view()),
  "a card with several commands": () => renderCard(view({ items: [MERGE, RISK] })),
  "an approved card": () => renderCard(view({ answers: [answer("yes")] })),
  "a denied card": () => renderCard(view({ answers: [answer("no", "too early")] })),
  "an ended card": () =>
    renderCard(
      view({
        ending: endings.done({
          id: "0a1b2c3d",
          thread: 1,
          facts: { kind: "delete", changes: [{ swap }], backup: true },
        }),
      }),
    ),
  "a card of version 0.1.0": () =>
    `### ⏳ Waiting for a yes: delete branch \`spike\`\n\nTo say yes, comment:\n\n\`\`\`\n/kotharo approve ${HEAD}\n\`\`\`\n\n**Who can answer:** anyone with write access\n\n<sub>Level balanced · \`/kotharo deny ${HEAD} [reason]\` · \`/kotharo help\` · [Details](https://kotharo.example)</sub>`,
  "a check": () => {
    const { title, summary } = sharedCheck([{ thread: 1, view: view(), errors: [] }]);
    return `${title}\n\n${summary}`;
  },
  "a status": () => renderStatus(view({ items: [MERGE, RISK] })),
  "a breach's advice": () => restoreAdvice(swap, "0a1b2c3d", undefined),
  "the help table": () => reply({ name: "help", rest: "" }),
  "the choice of levels": () => reply({ name: "setup", rest: "" }),
  "a mistyped name": () => reply({ name: "aprove", rest: "" }),
  "a wrong use of config": () => reply({ name: "config", rest: "get" }),
  "the reply to a near miss": () => reply({ why: "it is not written as one", meant: `/kotharo approve ${HEAD}` }),
  ...Object.fromEntries(
    commandsOf({ features }).flatMap((command) => [
      ...(command.usage[0].syntax.includes("--no-backup")
        ? [[`the usage of ${command.name}`, () => malformed(command).reply]]
        : []),
      ...(command.who === "writers"
        ? [[`a reader's ${command.name}`, () => reply({ name: command.name, rest: "" }, "read")]]
        : []),
    ]),
  ),
};

const stripped = (text: string) => text.replace(/<!--.*?-->|^```.*\n|^### |^- |<\/?sub>|[`*|]/gm, "");
const rendered = (text: string) =>
  micromark(text, { allowDangerousHtml: true })
    .replace(/<[^>]*>/g, "")
    .replace(/&lt;/g, "<")
    .replace(/&gt;/g, ">");
const wrapped = (text: string, width: number) =>
  text.replace(/\s+/g, " ").replace(new RegExp(`(.{1,${width}}|\\S+)(?: |$)`, "g"), "$1\n");

/** The text as mail programs leave it. At width 1, every word starts a line. */
function copiesOf(text: string): string[] {
  const plain = [stripped(text), rendered(text)];
  const rewrapped = plain.flatMap((one) => [1, 20, 40, 72].map((width) => wrapped(one, width)));
  return [text, text.replace(/^```.*\n?/gm, ""), ...plain, ...rewrapped].map((one) => one.replaceAll("\n", "\r\n"));
}

test.each(Object.keys(TEXTS))(
  "a copy of %s is no command and no near miss, and a yes above it counts",
  async (name) => {
    const text = await TEXTS[name]();
    expect(text).toContain("/kotharo");
    for (const copy of copiesOf(text)) {
      expect([copy, read(`Not yet.\n\n${copy}`)]).toEqual([copy, []]);
      expect([copy, read(`Fine.\n/kotharo approve\n\n${copy}`)]).toEqual([copy, [{ name: "approve", rest: "" }]]);
    }
  },
);

test.each([
  ["a denial's reason", view({ answers: [answer("no", "never type /kotharo approve here")] })],
  [
    "a section",
    view({
      ending: { state: "closed", label: "Closed", text: "" },
      sections: [{ title: "T", body: codeBlock(["/kotharo approve"]) }],
    }),
  ],
  ["a title", view({ title: `deploy ${code("v1")} to ${code("a /kotharo approve")}` })],
])("a command that someone put in %s does not run from a copy of the card", (_, shown) => {
  for (const copy of copiesOf(renderCard(shown))) expect([copy, parseCommands(copy)]).toEqual([copy, []]);
});

test("a yes counts below a quoted card, and gets a reply below an unquoted one", () => {
  const card = renderCard(view());
  expect(read(`${card.replace(/^/gm, "> ")}\n\n/kotharo approve`)).toEqual([{ name: "approve", rest: "" }]);
  expect(read(`${stripped(card)}\n\n/kotharo approve`)).toEqual({
    why: expect.stringContaining("below a copy"),
    meant: "/kotharo approve",
  });
});

test.each([
  "Approved: merge when it is green.",
  "✅ Good to merge this into main",
  "Waiting for a yes from me? Here it is:",
  "The yes from bob does not count: he wrote it.",
  "Denied by legal at first, but that is settled.",
  "I had put it on hold: no longer needed. See my comment",
])("a yes counts below the remark %j", (remark) => {
  expect(read(`${remark}\n/kotharo approve`)).toEqual([{ name: "approve", rest: "" }]);
});

/** Lines that hold a command alone. The texts above cover them, with the wording that their renderers put around them. */
const BARE_COMMAND = /^(?:return .*|const \w+ = .*|\S+ && |`\| \$\{|paragraphs\(".*)?(?:code\(|=> )["`]\\?`?\/kotharo /;

test("every sentence in the source that gives a command is recognised", () => {
  const sentences = readdirSync("src", { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".ts") && !/^(agent|audit|cli|web)\/|own-text|agent-api/.test(path))
    .flatMap((path) => readFileSync(`src/${path}`, "utf8").split("\n"))
    .map((line) => line.trim())
    .filter((line) => line.includes("/kotharo ") && !/^(\/\/|\/?\*|throw new AskRefused)/.test(line));
  const unknown = sentences.filter((line) => {
    const text = line
      .replace(/\$\{code\(/g, "")
      .replace(/\$\{[^{}]*\}/g, (part) => part.match(/"([^"]*)"[^"]*$/)?.[1] ?? "x");
    return !findOwnText(text).some(([start]) => start <= text.indexOf("/kotharo ")) && !BARE_COMMAND.test(line);
  });
  expect(sentences.length).toBeGreaterThan(15);
  // Add the wording of each line listed here to src/engine/commands/own-text.ts.
  expect(unknown).toEqual([]);
});

test("one run asks GitHub once whether the app wrote a card, and again for another text", async () => {
  const record = "<!-- kotharo:denials W10= -->";
  const card = { nodeId: "IC_1", body: `A card ${record}` };
  let calls = 0;
  const graphql = async () => {
    calls += 1;
    return { node: { body: card.body, viewerDidAuthor: true, lastEditedAt: null } };
  };
  const job = { api: { graphql }, github: { identity: async () => ({ slug: "kotharo" }) }, once: createOnce() };
  expect([await trustedDenialRecord(job, card), await trustedDenialRecord(job, card)]).toEqual([record, record]);
  expect(calls).toBe(1);
  expect(await trustedDenialRecord(job, { ...card, body: `Edited ${record}` })).toBeUndefined();
});
