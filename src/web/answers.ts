import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { PublicKeyCredentialRequestOptionsJSON } from "@simplewebauthn/server";
import { coverage, nextItems } from "../core/approval/coverage.ts";
import { allDenials, unseenDenials } from "../core/approval/denials.ts";
import { atLeast } from "../core/approval/person.ts";
import { type Attempt, isOpen, standingYeses } from "../core/approval/request.ts";
import { readToken, writeToken } from "../core/approval/token.ts";
import { plainText } from "../core/cards/plain-text.ts";
import type { Decision } from "../core/cards/view.ts";
import { digestOf } from "../core/digest.ts";
import { receiptsOf } from "../core/receipts/receipt.ts";
import { type Statement, statementOf } from "../core/receipts/statement.ts";
import { oneLine } from "../core/text.ts";
import { type ClickInput, subjectOfRequest } from "../engine/inputs.ts";
import { requestUrl } from "../engine/requests/judge.ts";
import { sendInput, subjectKey } from "../engine/subjects.ts";
import { hasInput } from "../store/inputs.ts";
import { addReceipt } from "../store/receipts.ts";
import type { Db } from "../store/store.ts";
import { formOf, notFound, refuse, type Visit } from "./context.ts";
import type { Found } from "./find-request.ts";
import { inputKey, progressOf, type Stage, sourceOf } from "./progress.ts";
import { askForAssertion, checkAssertion, type Purpose } from "./webauthn.ts";

const WAIT_MS: Record<Stage, number> = { pending: 5000, unconfirmed: 2000, settled: 0 };
const LOOK_EVERY_MS = 40;

/** What a form says to one request. */
export type FormAnswer = Found & Pick<ClickInput, "says" | "names" | "token" | "fromList">;

/** Undefined if the request has changed since the form was shown, or has a denial that the visitor has not seen. */
export function readAnswer(c: Visit, found: Found, form: URLSearchParams): FormAnswer | undefined {
  const { request, repo, role, now } = found;
  if (!atLeast(role, "write")) refuse(403, "Only someone with write access to this repo can answer.");
  if (!repo.active) refuse(409, "Kotharo no longer works in this repo, so it cannot take an answer.");
  const { decision } = request;
  if (!decision || !isOpen(request.state)) return undefined;
  // A denial only tightens, so it stands for whatever is there now.
  if (form.get("says") === "no") return { ...found, says: "no", names: [], token: decision.token };
  const shown = form.get("token") ?? "";
  const { digest, denialsSeen = shown === decision.token ? allDenials(decision.verdict).length : 0 } = readToken(shown);
  const whose = oneLine(form.get("whose") ?? c.var.visitor.person.login, 100).toLowerCase();
  const ownYesOnly = form.get("says") === "revoke" ? takeBackYes(c, found, whose, digest) : undefined;
  if (digest !== readToken(decision.token).digest) return ownYesOnly;
  const token = writeToken({ digest, denialsSeen });
  const { person } = c.var.visitor;
  const attempt: Attempt = { source: "", by: person, via: "web", at: now, denialsSeen };
  const unseen = unseenDenials(decision.verdict, attempt, role === "admin");
  if (form.get("says") === "yes")
    return unseen.length > 0 ? undefined : { ...found, says: "yes", names: namesOf(decision, form), token };
  if (form.get("says") !== "revoke") refuse(400, "The form does not say whether to approve or to deny.");
  return unseen.some(({ by }) => by.login.toLowerCase() === whose)
    ? ownYesOnly
    : { ...found, says: "revoke", names: [whose], token };
}

/** Taking back one's own yes only tightens, so an old page may do it. Its token says that no denial was seen, so none is lifted. */
function takeBackYes(c: Visit, found: Found, whose: string, digest: string): FormAnswer | undefined {
  const { id, login } = c.var.visitor.person;
  const answers = found.request.decision?.verdict.answers.map(({ answer }) => answer) ?? [];
  if (whose !== login.toLowerCase() || !standingYeses(answers).some(({ by }) => by.id === id)) return undefined;
  return { ...found, says: "revoke", names: [whose], token: writeToken({ digest, denialsSeen: 0 }) };
}

/** Asks a passkey to sign these answers. Each yes among them gets a statement, which the challenge is made from. */
export function askToSign(c: Visit, answers: FormAnswer[]): Promise<PublicKeyCredentialRequestOptionsJSON> {
  const statements = answers.filter(({ says }) => says === "yes").map((yes) => statementFor(c, yes));
  return askForAssertion(c, purposeOf(answers), statements);
}

/** Checks the form's signature if it has one, and hands the answers to their jobs. Gives their id, for `sourceOf`. */
export async function sendAnswers(c: Visit, answers: FormAnswer[]): Promise<string> {
  const { store } = c.var.services;
  const form = await formOf(c);
  const assertion = form.get("assertion");
  const signed = assertion ? await checkAssertion(c, assertion, purposeOf(answers)) : undefined;
  const id = await idOfForm(c);
  const source = sourceOf(id);
  const reason = oneLine(form.get("reason") ?? "") || undefined;
  await store.transaction(async (session) => {
    for (const { repo, request, now, says, names, token, fromList } of answers) {
      const attempt = { source, by: c.var.visitor.person, via: signed ? "passkey" : "web", at: now } as const;
      const input: ClickInput = { kind: "click", requestId: request.id, says, names, token, attempt, reason, fromList };
      await sendInput(session, subjectOfRequest(repo, request), inputKey(id, request.id), input);
    }
    for (const receipt of signed ? receiptsOf(signed.statements, signed.proof) : [])
      await addReceipt(session.db, source, receipt);
  });

  await waitForOutcome(store.db, answers, id);
  return id;
}

/** The id of the answer, if this very form has been sent before, as by a double tap. */
export async function repeatedId(c: Visit, { repo, request }: Found): Promise<string | undefined> {
  const id = await idOfForm(c);
  const subject = subjectKey(subjectOfRequest(repo, request));
  return (await hasInput(c.var.services.store.db, subject, inputKey(id, request.id))) ? id : undefined;
}

/** A form's `once` is new each time that the form is drawn. A signed form needs none: its challenge works once. */
async function idOfForm(c: Visit): Promise<string> {
  const form = await formOf(c);
  return form.get("once") && !form.get("assertion") ? digestOf([...form]) : randomUUID();
}

/** Waits a moment for the jobs, so that the next page can usually show the outcome. */
async function waitForOutcome(db: Db, answers: FormAnswer[], id: string): Promise<void> {
  const began = Date.now();
  for (const answer of answers) {
    while (Date.now() - began < WAIT_MS[(await progressOf(db, answer, id)).stage]) await sleep(LOOK_EVERY_MS);
  }
}

/** The id of the answers that the visitor has just sent, from the address that they were sent on to. */
export function sentId(c: Visit): string | undefined {
  return c.req.query("answer")?.match(/^[\da-f-]{32,36}$/)?.[0];
}

/** `covers` is `next` for a plain approve, `all` for every stop as well, or `ticked` for only the named items. */
function namesOf({ verdict }: Decision, form: URLSearchParams): string[] {
  const named = verdict.items.filter(({ item }) => item.kind === "named").map(({ item }) => item.id);
  const ticked = named.filter((id) => form.getAll("item").includes(id));
  if (form.get("covers") === "all") return ["all", ...ticked];
  if (form.get("covers") === "ticked")
    return ticked.length > 0 ? ticked : refuse(400, "Tick what you want to release.");
  return ticked.length > 0 ? [...nextItems(verdict).map(({ id }) => id), ...ticked] : [];
}

function purposeOf(answers: FormAnswer[]): Purpose {
  return {
    to: "answer",
    answers: answers.map(({ request, token, says, names }) => ({ request: request.id, token, says, names })),
  };
}

function statementFor(c: Visit, { repo, request, names, now }: FormAnswer): Statement {
  const approver = c.var.visitor.person;
  const { verdict } = request.decision ?? notFound();
  // The page shows every item at once, so when a card first listed each does not matter.
  const covered = coverage(verdict, { listed: {} }, { personId: approver.id, names, at: now });
  if ("why" in covered) refuse(409, `That yes would not count: ${plainText(covered.why)}.`);
  const items = verdict.items.map(({ item }) => item).filter(({ id }) => covered.covers.includes(id));
  return statementOf({ repo, request, url: requestUrl(c.var.services, request.id), items, approver, at: Date.now() });
}
