import { execFile } from "node:child_process";

/** GitHub's JSON, which tests pick apart freely. */
// biome-ignore lint/suspicious/noExplicitAny: the contract test checks these shapes.
export type Json = any;

export interface Answer {
  status: number;
  data: Json;
  headers: Headers;
}

export async function send(method: string, url: string, body?: unknown, token?: string): Promise<Answer> {
  const headers = token ? { authorization: `Bearer ${token}` } : undefined;
  const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
  const isJson = response.headers.get("content-type")?.includes("json");
  return {
    status: response.status,
    data: await (isJson ? response.json() : response.text()),
    headers: response.headers,
  };
}

export function dataOf({ status, data }: Answer, what: string): Json {
  if (status < 300) return data;
  throw new Error(`${what} answered ${status}: ${data.message} ${JSON.stringify(data.errors) ?? ""}`);
}

export interface RunOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Hears its output while it runs. */
  onOutput?: (text: string) => void;
  input?: string;
  /** Ends it after this many milliseconds. */
  timeout?: number;
}

export interface RunResult {
  code: number;
  stdout: string;
  stderr: string;
}

export function run(file: string, args: string[], { onOutput, input, ...options }: RunOptions) {
  return new Promise<RunResult>((resolve) => {
    const child = execFile(file, args, { ...options, maxBuffer: 2 ** 30 }, (_, stdout, stderr) => {
      resolve({ code: child.exitCode ?? 1, stdout, stderr });
    });
    if (onOutput) child.stdout?.on("data", onOutput);
    child.stdin?.end(input);
  });
}
