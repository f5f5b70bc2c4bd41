import { existsSync } from "node:fs";
import { count, list } from "../../core/text.ts";
import { describeStallsWithoutRepo } from "../../engine/jobs/stalled.ts";
import type { Api } from "../../github/api.ts";
import { listHookDeliveries, readHookSettings, wasAccepted } from "../../github/hook-deliveries.ts";
import { listInstallations, readRegistration } from "../../github/installations.ts";
import { readCredentials } from "../../service/credentials.ts";
import { loadEnvironment } from "../../service/environment.ts";
import { openStore } from "../../service/storage.ts";
import { readVariables, type Variables } from "../../service/variables.ts";
import type { Location } from "../../store/database.ts";
import type { Store } from "../../store/store.ts";
import { createCommandClient } from "../app-client.ts";
import { lacking, neededGrant } from "./grant.ts";
import { Report } from "./report.ts";
import { type Checkup, checkInstallation } from "./repos.ts";

/** Returns true if no problem was found. `only` holds repo globs. */
export async function checkUp(only: string[]): Promise<boolean> {
  const report = new Report();
  const env = loadEnvironment();
  const variables = await report.step("Variables", () => readVariables(env));
  const credentials = await report.step("Credentials", () => readCredentials(env));
  const store = variables && (await report.step("Database", () => checkDatabase(report, variables.database)));
  try {
    if (variables && credentials) {
      const config = { ...variables, ...credentials };
      if (!config.oauth) report.say("note", "Nobody can sign in. Set GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET.");
      const github = await createCommandClient(config);
      const checkup = { report, config, github, db: store?.db, only };
      await report.step(`The app at ${config.apiUrl}`, () => checkApp(checkup, variables));
    }
  } finally {
    await store?.close();
  }
  const { problem, change } = report.counts;
  console.log(`\n${count(problem, "problem")}, and ${count(change, "change")} that the server would make.`);
  return problem === 0;
}

async function checkDatabase(report: Report, location: Location): Promise<Store | undefined> {
  if (location.kind === "sqlite" && !existsSync(location.file)) {
    report.say("note", `There is no database at ${location.file} yet. The server makes it when it starts.`);
    return undefined;
  }
  const store = await openStore(location);
  try {
    const { pending, failing } = await store.stats();
    const name = location.kind === "sqlite" ? location.file : "PostgreSQL";
    report.say("ok", `Database: ${name}, with ${count(pending, "job")} waiting`);
    if (failing > 0) report.say("problem", `Jobs that keep failing: ${failing}. The server's log says why.`);
    for (const stall of await describeStallsWithoutRepo(store.db)) report.say("problem", stall);
    return store;
  } catch (error) {
    await store.close();
    throw error;
  }
}

async function checkApp(checkup: Checkup, variables: Variables): Promise<void> {
  const { report, github } = checkup;
  const api = github.asApp();
  const app = await readRegistration(api);
  report.say("ok", `Credentials: GitHub accepts them for the app ${app.slug} (${app.id})`);
  const lacks = lacking(neededGrant(), app);
  if (lacks.length === 0) report.say("ok", "Permissions and events: all that app.yml asks for");
  else report.say("problem", `The app lacks ${list(lacks, 50)}. Change its settings on GitHub.`);
  await report.step("Webhook", () => checkWebhook(report, api, variables));

  const installations = await listInstallations(api);
  if (installations.length === 0) {
    report.say("problem", `The app is installed nowhere. Install it at ${github.webUrl}/apps/${app.slug}.`);
  }
  let repos = 0;
  for (const installation of installations) {
    repos += (await report.step(installation.account, () => checkInstallation(checkup, installation, lacks))) ?? 0;
  }
  if (repos === 0 && checkup.only.length > 0) {
    report.say("problem", `The app is installed on no repo called ${list(checkup.only, 10, "disjunction")}.`);
  }
}

async function checkWebhook(report: Report, api: Api, { publicUrl, webhookPath }: Variables): Promise<void> {
  const expected = `${publicUrl}${webhookPath}`;
  const { url, contentType } = await readHookSettings(api);
  // A proxy or a tunnel can explain a different URL, so judge by whether deliveries succeed.
  if (url === expected) report.say("ok", `Webhook: ${url}`);
  else if (!url) report.say("problem", `The app has no webhook URL. Set it to ${expected} on GitHub.`);
  else report.say("note", `GitHub sends webhooks to ${url.replace(/\?.*/, "")}, but KOTHARO_URL gives ${expected}.`);
  if (contentType === "form") report.say("problem", "GitHub sends webhooks as forms. Set their content type to JSON.");

  const [latest] = await listHookDeliveries(api, 0, 1);
  if (!latest || wasAccepted(latest)) return;
  const remedy = latest.status === 401 ? "Check WEBHOOK_SECRET." : "Check that the server runs at the webhook URL.";
  report.say("problem", `GitHub's last webhook got ${latest.status || "no answer"}. ${remedy}`);
}
