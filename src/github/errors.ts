/** The HTTP status of a failed call. */
export function statusOf(error: unknown): number | undefined {
  const status = (error as { status?: unknown } | null | undefined)?.status;
  return typeof status === "number" ? status : undefined;
}

/** Gives undefined if the call fails in an `expected` way: with one of those HTTP statuses, or as that test says. */
export async function tolerate<T>(
  call: Promise<T>,
  expected: number[] | ((error: unknown) => boolean),
): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (Array.isArray(expected) ? expected.includes(statusOf(error) ?? 0) : expected(error)) return undefined;
    throw error;
  }
}

/** Only a 404 means absent: a 403 or 5xx says nothing about what is there. */
export function orAbsent<T>(call: Promise<T>): Promise<T | undefined> {
  return tolerate(call, [404]);
}

/** GitHub will answer the same however often it is asked. Rate limits reach jobs as `RetryLater`, not as this. */
export function isRefusal(error: unknown): boolean {
  return [400, 403, 404, 410, 422].includes(statusOf(error) ?? 0);
}

/** Like `isRefusal`, but also for GraphQL, which refuses inside a reply with the status 200. */
export function isAnyRefusal(error: unknown): boolean {
  if (isRefusal(error)) return true;
  const { name, errors = [] } = (error ?? {}) as { name?: string; errors?: { type?: string; message: string }[] };
  if (name !== "GraphqlResponseError") return false;
  return errors.some(({ type, message }) => type !== "RATE_LIMITED" && !/something went wrong/i.test(message));
}

/** GitHub's refusal of a feature that the owner's plan lacks. */
export function needsUpgrade(error: unknown): boolean {
  return statusOf(error) === 403 && /upgrade (to github|your)/i.test(messageOf(error));
}

const SECRETS = [
  /-----BEGIN [A-Z ]+-----[^-]*(-----END [A-Z ]+-----)?/g,
  /\b(gh[pousr]|github_pat|kth)_\w+/g,
  /\beyJ[\w-]+\.[\w.-]+/g,
  /(?<=:\/\/)[^\s/@]+(?=@)/g,
  /(?<=[?&](code|token|access_token|client_secret|password)=)[^\s&]+/g,
];

/** One line without secrets, fit for a log or, inside `code()`, a card. */
export function describeError(error: unknown): string {
  const status = statusOf(error);
  const replied = status !== undefined && (error as { response?: unknown }).response !== undefined;
  const text = `${replied ? `GitHub answered ${status}: ` : ""}${messageOf(error).slice(0, 4000)}`;
  const line = SECRETS.reduce((rest, secret) => rest.replace(secret, "[hidden]"), text)
    .replace(/\s+/g, " ")
    .trim();
  return line.length > 300 ? `${line.slice(0, 299).toWellFormed()}…` : line;
}

function messageOf(error: unknown): string {
  const { message, code } = (error ?? {}) as { message?: unknown; code?: unknown };
  return String(message || code || error);
}

const ignore = (): void => {};
/** For Octokit, which would log the address of a failed call. An address can hold a secret. */
export const NO_LOG = { debug: ignore, info: ignore, warn: ignore, error: ignore };
