/** One REST call and its reply. */
export interface Exchange {
  method: string;
  /** Such as `/repos/{owner}/{repo}/pulls`. */
  template: string;
  query: Record<string, string>;
  request: unknown;
  status: number;
  reply: unknown;
}
