import type { Webhook } from "../sandbox/app/webhooks.ts";
import type { Exchange } from "../sandbox/http/traffic.ts";
import type { Json } from "../scenarios/harness/http.ts";
import type { Description } from "./descriptions.ts";

/** Where the descriptions are wrong or behind, so that GitHub's own traffic would fail too. */
const ERRATA = [
  // A label's description is null until it is set, as every other route says.
  /(pulls: \/\*|requested_reviewers: )\/labels\/\*\/description must be string/,
  // An account is said to be both a user and an enterprise.
  /installation.*\/account must have required property '(name|slug|created_at|updated_at)'/,
  // The lists of an app's events lack the newer ones.
  /app\/events\/\* may not be (deployment_protection_rule|merge_group|repository_ruleset|workflow_run)$/,
  // GitHub takes this field, and its Terraform provider sends it.
  /^PUT .*environments.* can_admins_bypass$/,
  // A deployment that a rule holds has this state, as the GraphQL schema shows.
  /statuses: \/\*\/state may not be waiting$/,
  // GitHub's docs and its REST description have stacks; its webhook description does not yet.
  /^pull-request-stacked: is not an event/,
];

export function requestProblems(rest: Description, exchange: Exchange): string[] {
  const operation = operationOf(rest, exchange);
  if (!operation) return named(exchange, ["is not a route of GitHub's"]);
  const parameters: Json[] = (operation.parameters ?? []).map((one: Json) => rest.resolve(one));
  const query = Object.entries(exchange.query).flatMap(([name, text]) => {
    const schema = parameters.find((one) => one.in === "query" && one.name === name)?.schema;
    if (!schema) return `has no parameter ${name}`;
    const value = ["integer", "boolean"].includes(schema.type) ? JSON.parse(text) : text;
    return rest.problems(schema, value).map((problem) => `${name} ${problem}`);
  });
  const schema = jsonOf(operation.requestBody);
  const body = exchange.request ?? {};
  const known = fieldsOf(rest, schema);
  const unknown = Object.keys(body).flatMap((name) => (known.includes(name) ? [] : `has no field ${name}`));
  return named(exchange, [...query, ...unknown, ...(schema && exchange.request ? rest.problems(schema, body) : [])]);
}

/** The description lists only some of each route's refusals, so any refusal may come, with a message. */
export function replyProblems(rest: Description, exchange: Exchange): string[] {
  const { status, reply } = exchange;
  const operation = operationOf(rest, exchange);
  if (!operation) return named(exchange, ["is not a route of GitHub's"]);
  if (status >= 400) return named(exchange, (reply as Json)?.message ? [] : ["has no message"]);
  const response = rest.resolve(operation.responses[status]);
  if (!response) return named(exchange, [`never answers ${status}`]);
  const schema = jsonOf(response);
  return named(exchange, schema && reply !== undefined ? rest.problems(schema, reply) : []);
}

export function webhookProblems(webhooks: Description, { event, action, body }: Webhook): string[] {
  const name = [event, action].filter(Boolean).join("-").replaceAll("_", "-");
  const schema = jsonOf(webhooks.root.webhooks[name]?.post.requestBody);
  const problems = schema ? webhooks.problems(schema, JSON.parse(body)) : ["is not an event of GitHub's"];
  return problems.map((problem) => `${name}: ${problem}`).filter(isReal);
}

function operationOf(rest: Description, { method, template }: Exchange): Json {
  const shape = (path: string): string => path.replace(/\{[^}]+\}/g, "{}");
  const paths = Object.keys(rest.root.paths).filter((path) => shape(path) === shape(template));
  return paths.map((path) => rest.root.paths[path][method.toLowerCase()]).find(Boolean);
}

function jsonOf(message: Json): Json {
  return message?.content?.["application/json"]?.schema;
}

function fieldsOf(rest: Description, node: Json): string[] {
  const schema = rest.resolve(node?.else ?? node) ?? {};
  const choices: Json[] = [...(schema.anyOf ?? []), ...(schema.allOf ?? [])];
  return [...Object.keys(schema.properties ?? {}), ...choices.flatMap((choice) => fieldsOf(rest, choice))];
}

function named({ method, template }: Exchange, problems: string[]): string[] {
  return problems.map((problem) => `${method} ${template}: ${problem}`).filter(isReal);
}

function isReal(problem: string): boolean {
  return !ERRATA.some((erratum) => erratum.test(problem));
}
