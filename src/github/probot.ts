import { type Options, Probot, ProbotOctokit } from "probot";

/** GitHub's tokens last an hour. */
const TOKEN_LIFE_MS = 55 * 60_000;

/** Installation tokens, in the shape that Probot's auth stores them. Unlike its own cache, this one can forget. */
export class Tokens {
  readonly #tokens = new Map<string, { value: string; until: number }>();

  get(key: string): string | undefined {
    const token = this.#tokens.get(key);
    return token && token.until > Date.now() ? token.value : undefined;
  }

  set(key: string, value: string): void {
    this.#tokens.set(key, { value, until: Date.now() + TOKEN_LIFE_MS });
  }

  forget(installationId: number): void {
    this.#tokens.delete(String(installationId));
  }
}

/** Probot without its throttle, which allows one write a second, and its retries, which repeat POSTs. */
export function createProbot(options: Options, tokens: Tokens): Promise<Probot> {
  const Octokit = ProbotOctokit.defaults((given: { auth?: object }) => ({
    ...given,
    auth: { ...given.auth, cache: tokens },
    throttle: { enabled: false },
    retry: { enabled: false },
  }));
  return new Probot({ ...options, Octokit }).ready();
}
